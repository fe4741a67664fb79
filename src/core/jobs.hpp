#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "hyperdo/core/progress.hpp"

namespace hyperdo {

/// Runs `job(i, heartbeat)` for each i below `count`, on all threads, and reports the share done.
/// A long job passes `heartbeat` on as its own Progress, so that it stops when another fails or the
/// caller cancels. The first exception reaches the caller.
void run_jobs(std::size_t count, std::string_view stage, const Progress& progress,
              const std::function<void(std::size_t, const Progress&)>& job);

}  // namespace hyperdo
