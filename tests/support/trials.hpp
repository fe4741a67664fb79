#pragma once

namespace hyperdo::test {

/// How many rounds a seeded loop makes. The sanitizers' build is some fifty times slower, and needs
/// only to reach the same code.
constexpr int trials(int full) {
#ifdef __SANITIZE_ADDRESS__
  return (full + 9) / 10;
#else
  return full;
#endif
}

}  // namespace hyperdo::test
