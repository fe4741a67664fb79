#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hyperdo/core/progress.hpp"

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

/// Runs work that writes a file. From its first report of progress, Ctrl-C cancels it at the next
/// one, so that it can clean up before the process ends. Another Ctrl-C, three seconds or more
/// after the first, does not wait.
void with_clean_stop(const std::function<void(const Progress&)>& work);

/// The same for work that returns notices, which it shows as notes and returns in turn.
std::vector<std::string> save_and_note(
    const std::function<std::vector<std::string>(const Progress&)>& work);

}  // namespace hyperdo::cli
