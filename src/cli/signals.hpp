#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace hyperdo::cli {

/// While it lives, a closed pipe or an oversized file is a failed write instead of a signal, and
/// Ctrl-C or a request to terminate ends the process at once, with status 128 plus the signal.
class SignalHandlers {
 public:
  SignalHandlers();
  ~SignalHandlers();
  SignalHandlers(const SignalHandlers&) = delete;
  SignalHandlers& operator=(const SignalHandlers&) = delete;

 private:
  std::vector<std::pair<int, struct sigaction>> previous_;
};

/// Holds back Ctrl-C while it lives, so that a file being written is finished or removed. A second
/// Ctrl-C does not wait.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
};

}  // namespace hyperdo::cli
