#include "hyperdo/core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <mutex>
#include <optional>

namespace hyperdo {

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  if (count == 1) return body(0, 1);
  // While it waits, an isolated caller takes no unrelated task, so it may hold locks and
  // thread-local buffers.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                      [&](const auto& range) { body(range.begin(), range.end()); });
  });
}

void set_threads(std::size_t count) {
  static std::mutex mutex;
  static std::optional<tbb::global_control> cap;
  const std::scoped_lock lock(mutex);
  cap.reset();
  const auto cores = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  if (count > 0) cap.emplace(tbb::global_control::max_allowed_parallelism, std::min(count, cores));
}

std::size_t threads() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

}  // namespace hyperdo
