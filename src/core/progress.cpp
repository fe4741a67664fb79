#include "hyperdo/core/progress.hpp"

namespace hyperdo {

void Reporter::report(double fraction) {
  if (!progress_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  const bool started = due_ != std::chrono::steady_clock::time_point();
  due_ = now + std::chrono::milliseconds(50);
  if (started) progress_(stage_, fraction);
}

}  // namespace hyperdo
