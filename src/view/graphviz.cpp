#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/view/picture.hpp"
#include "hyperdo/view/text.hpp"
#include "io/disk.hpp"
#include "view/svg.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

[[noreturn]] void cannot_run_dot(int error) {
  if (error == ENOENT) {
    throw Error(
        "SVG needs Graphviz's dot program, which is not on the PATH; install it (on Debian: sudo "
        "apt-get install graphviz), or ask for DOT instead");
  }
  throw Error("cannot run Graphviz's dot: " + std::generic_category().message(error));
}

/// A file in memory. Unlike a pipe, it never blocks its writer or raises SIGPIPE.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("hyperdo", MFD_CLOEXEC)) {
    if (descriptor_ < 0) cannot_run_dot(errno);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void fill(std::string_view text) const {
    if (pwrite(descriptor_, text.data(), text.size(), 0) != std::ssize(text)) cannot_run_dot(EIO);
  }
  std::string text() const {
    std::string text(static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
    if (pread(descriptor_, text.data(), text.size(), 0) != std::ssize(text)) cannot_run_dot(EIO);
    return text;
  }

 private:
  int descriptor_;
};

/// A run of `dot`, which does not outlive this object.
class DotProcess {
 public:
  DotProcess(const MemoryFile& input, const MemoryFile& output, const MemoryFile& errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
    std::string program = "dot";
    std::string format = "-Tsvg";
    const std::array<char*, 3> words{program.data(), format.data(), nullptr};
    const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) cannot_run_dot(error);
  }
  DotProcess(const DotProcess&) = delete;
  DotProcess& operator=(const DotProcess&) = delete;
  ~DotProcess() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  /// Returns whether it succeeded. `dot` does not say how far it has come.
  bool wait(const Progress& progress) {
    constexpr int kPauseMilliseconds = 5;
    Reporter reporter(progress, "laying out");
    int status = 0;
    while (waitpid(id_, &status, WNOHANG) == 0) {
      reporter.report(0);
      poll(nullptr, 0, kPauseMilliseconds);
    }
    id_ = 0;
    return status == 0;
  }

 private:
  pid_t id_ = 0;
};

/// Browsers would show Graphviz's titles, which are our internal ids, as tooltips.
std::string without_titles(std::string_view svg) {
  constexpr std::string_view kEnd = "</title>\n";
  std::string result;
  while (true) {
    const std::size_t start = svg.find("<title>");
    const std::size_t end = svg.find(kEnd, start);
    if (end == std::string_view::npos) return result.append(svg);
    result.append(svg.substr(0, start));
    svg.remove_prefix(end + kEnd.size());
  }
}

}  // namespace

std::string to_svg(const Picture& picture, const Progress& progress) {
  if (picture.vertex_count > kMostDrawnVertices || picture.edge_count > kMostDrawnEdges) {
    throw LimitError(fmt::format(
        "the picture has {} and {}, and at most {} and {} are laid out; draw the part around a few "
        "variables (--around, or around= in Python), or ask for DOT",
        view::counted(picture.vertex_count, "variable"), view::counted(picture.edge_count, "edge"),
        view::counted(kMostDrawnVertices, "variable"), view::counted(kMostDrawnEdges, "edge")));
  }
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile errors;
  input.fill(picture.dot);
  // A caller that holds signals from the first report does so before there is a process to end.
  if (progress) progress("laying out", 0);
  const bool succeeded = DotProcess(input, output, errors).wait(progress);
  const std::string svg = output.text();
  if (!succeeded || svg.find("</svg>") == std::string::npos) {
    const std::string message = errors.text();
    throw Error(fmt::format(
        "Graphviz's dot failed ({}); draw a smaller part, or ask for DOT",
        message.empty() ? "without a message" : printable(message.substr(0, message.find('\n')))));
  }
  return without_titles(svg);
}

void save(const Picture& picture, const std::filesystem::path& path, const Progress& progress) {
  const std::string extension = view::lower_extension(path);
  if (extension != ".svg" && extension != ".dot" && extension != ".gv") {
    throw InputError(
        fmt::format("cannot write {}: a picture's name ends in .svg, .dot or .gv", path.string()));
  }
  write_file(path, extension == ".svg" ? to_svg(picture, progress) : picture.dot, false, progress);
}

}  // namespace hyperdo
