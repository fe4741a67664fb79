#pragma once

#include <cstddef>
#include <functional>

namespace hyperdo {

/// Calls `body(begin, end)` on ranges that cover [0, count) once, on all threads. If a call
/// throws, the remaining ranges are dropped and the exception reaches the caller.
void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body);

/// Caps the threads that the library uses in this process. Zero, the default, means every core.
/// Results do not depend on it.
void set_threads(std::size_t count);
std::size_t threads();

}  // namespace hyperdo
