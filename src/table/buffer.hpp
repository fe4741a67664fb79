#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace hyperdo {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};
using Buffer = std::unique_ptr<void, Free>;

/// Uninitialised memory, aligned for vectors. A large buffer asks for huge pages, without which
/// its first use is spent mostly on page faults.
Buffer allocate(std::size_t bytes);

}  // namespace hyperdo
