#pragma once

namespace hyperdo::test {

/// The sanitizers' build is some fifty times slower, and needs only to reach the same code. So it
/// skips the tests that are about size or statistics alone.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

/// How many rounds a seeded loop makes.
constexpr int trials(int full) { return kIsSanitized ? (full + 9) / 10 : full; }

}  // namespace hyperdo::test
