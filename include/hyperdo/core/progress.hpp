#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace hyperdo {

/// Hears about long work, on the thread that asked for it, about twenty times a second. `fraction`
/// runs from 0 to 1 within each stage. To cancel the work, throw: the exception reaches the caller.
using Progress = std::function<void(std::string_view stage, double fraction)>;

/// Passes reports on to a `Progress` no more often than it expects. Quick work is never reported.
class Reporter {
 public:
  /// `progress` may be empty. Both arguments must outlive the reporter.
  Reporter(const Progress& progress, std::string_view stage) : progress_(progress), stage_(stage) {}

  /// Reads the clock, so call it after microseconds of work, not nanoseconds.
  void report(double fraction);

 private:
  const Progress& progress_;
  std::string_view stage_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace hyperdo
