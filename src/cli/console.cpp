#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <system_error>

#include "hyperdo/core/error.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo::cli {
namespace {

std::atomic<bool> progress_is_shown = false;

/// On failure, returns false and leaves the reason in errno.
bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  if (write_all(STDOUT_FILENO, text) && write_all(STDOUT_FILENO, "\n")) return;
  const std::error_code reason(errno, std::generic_category());
  if (reason == std::errc::broken_pipe) throw Finished{};
  throw Error(fmt::format("cannot write to standard output: {}", reason.message()));
}

void print_to_error(std::string_view text) {
  clear_progress();
  write_all(STDERR_FILENO, fmt::format("{}\n", text));
}

void report(std::string_view kind, std::string_view message) {
  print_to_error(fmt::format("{}: {}", kind, printable(message)));
}

Progress terminal_progress() {
  if (isatty(STDERR_FILENO) == 0) return {};
  using Clock = std::chrono::steady_clock;
  const auto due = Clock::now() + std::chrono::milliseconds(300);
  return [due](std::string_view stage, double fraction) {
    if (Clock::now() < due) return;
    progress_is_shown = true;
    write_all(STDERR_FILENO, fmt::format("\r{} {:3.0f}%\x1b[K", printable(stage), 100 * fraction));
  };
}

void clear_progress() {
  if (progress_is_shown.exchange(false)) write_all(STDERR_FILENO, "\r\x1b[K");
}

}  // namespace hyperdo::cli
