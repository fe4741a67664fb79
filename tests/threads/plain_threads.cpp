// core/parallel.hpp on standard threads, whose starts and joins ThreadSanitizer understands. It
// orders nothing but what that header promises, so a body that is free of races here is so on TBB.

#include <algorithm>
#include <future>
#include <vector>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo {

std::size_t threads() { return 3; }

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  const std::size_t parts = std::min(count, threads());
  std::vector<std::future<void>> others;
  for (std::size_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async, std::cref(body), part * count / parts,
                                (part + 1) * count / parts));
  }
  body(0, count / parts);
  for (std::future<void>& other : others) other.get();
}

}  // namespace hyperdo
