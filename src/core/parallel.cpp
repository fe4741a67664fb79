#include "hyperdo/core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <optional>

namespace hyperdo {
namespace {

/// Whether this process was forked after TBB started. It then lacks TBB's threads, which may have
/// held locks, and must leave TBB alone.
bool has_lost_workers() {
  static bool lost = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { lost = true; });
  return lost;
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  if (count == 1 || has_lost_workers()) return body(0, count);
  // While it waits, an isolated caller takes no unrelated task, so it may hold locks and
  // thread-local buffers.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                      [&](const auto& range) { body(range.begin(), range.end()); });
  });
}

void set_threads(std::size_t count) {
  if (has_lost_workers()) return;
  static std::mutex mutex;
  static std::optional<tbb::global_control> cap;
  const std::scoped_lock lock(mutex);
  cap.reset();
  const auto cores = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  if (count > 0) cap.emplace(tbb::global_control::max_allowed_parallelism, std::min(count, cores));
}

std::size_t threads() {
  if (has_lost_workers()) return 1;
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

}  // namespace hyperdo
