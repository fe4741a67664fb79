#include "core/jobs.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo {

void run_jobs(std::size_t count, std::string_view stage, const Progress& progress,
              const std::function<void(std::size_t, const Progress&)>& job) {
  struct Abandoned {};
  Reporter reporter(progress, stage);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::size_t> started = 0;
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const Progress heartbeat = [&](std::string_view, double) {
    if (failed) throw Abandoned();
    if (std::this_thread::get_id() != caller) return;
    reporter.report(static_cast<double>(done) / static_cast<double>(count));
  };
  parallel_for(std::min(count, threads()), [&](std::size_t, std::size_t) {
    try {
      for (std::size_t i = started++; i < count; i = started++, ++done) {
        heartbeat(stage, 0);
        job(i, heartbeat);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hyperdo
