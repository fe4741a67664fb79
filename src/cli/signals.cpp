#include "cli/signals.hpp"

#include <atomic>
#include <cstdlib>
#include <ctime>

#include "cli/console.hpp"

namespace hyperdo::cli {
namespace {

std::atomic<bool> holding = false;
std::atomic<int> held_signal = 0;
std::atomic<std::time_t> held_since = 0;

void stop(int signal) {
  // People press Ctrl-C twice, and `timeout` sends its signal twice.
  constexpr std::time_t kPatienceSeconds = 3;
  const std::time_t now = std::time(nullptr);
  if (held_signal == 0) held_since = now;
  held_signal = signal;
  if (holding && now <= held_since + kPatienceSeconds) return;
  clear_progress();
  std::_Exit(128 + signal);
}

void release() {
  holding = false;
  if (held_signal != 0) stop(held_signal);
}

}  // namespace

SignalHandlers::SignalHandlers() {
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    previous_.emplace_back(signal, action);
    action.sa_handler = signal == SIGPIPE || signal == SIGXFSZ ? SIG_IGN : stop;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

SignalHandlers::~SignalHandlers() {
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
}

void with_clean_stop(const std::function<void(const Progress&)>& work) {
  const Progress show = terminal_progress();
  try {
    work([&](std::string_view stage, double fraction) {
      holding = true;
      if (held_signal != 0) throw Finished{};
      if (show) show(stage, fraction);
    });
  } catch (...) {
    release();
    throw;
  }
  release();
}

std::vector<std::string> save_and_note(
    const std::function<std::vector<std::string>(const Progress&)>& work) {
  std::vector<std::string> notices;
  with_clean_stop([&](const Progress& progress) { notices = work(progress); });
  for (const std::string& notice : notices) report("note", notice);
  return notices;
}

}  // namespace hyperdo::cli
