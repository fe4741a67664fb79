#include "io/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <random>
#include <system_error>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

namespace fs = std::filesystem;

using Stream = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

constexpr unsigned kChunk = 1U << 16;
/// Past this much, gzip data is measured before it is kept, so a refusal takes little memory.
constexpr unsigned kUnmeasured = 512 * kChunk;

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, std::string_view reason) {
  throw InputError(as_utf8(fmt::format("cannot {} {}: {}", verb, path.string(), reason)));
}

std::string system_reason() { return std::generic_category().message(errno); }

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void check_status(gzFile stream, const fs::path& path) {
  int status = Z_OK;
  gzerror(stream, &status);
  if (status == Z_OK) return;
  if (status == Z_ERRNO) cannot("read", path, system_reason());
  cannot("read", path,
         fmt::format("the gzip data is {}; copy or download the file again",
                     status == Z_BUF_ERROR ? "cut short" : "damaged"));
}

/// A file that is removed however its writing ends.
struct Draft {
  fs::path path;

  ~Draft() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
};

/// Returns once the bytes are on the disk. Takes over `descriptor`.
void write_all(int descriptor, const std::function<void(const ByteSink&)>& produce, bool gzipped) {
  const Stream stream(gzdopen(descriptor, gzipped ? "wb" : "wbT"), gzclose);
  require(stream != nullptr);
  produce([&](std::string_view bytes) {
    require(gzfwrite(bytes.data(), 1, bytes.size(), stream.get()) == bytes.size());
  });
  require(gzflush(stream.get(), Z_FINISH) == Z_OK);
  require(fsync(descriptor) == 0);
}

}  // namespace

FileStream::FileStream(const fs::path& path, std::size_t max_bytes)
    : path_(path), max_bytes_(max_bytes), stream_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!stream_) cannot("read", path, system_reason());
  gzbuffer(stream_.get(), kChunk / 2);
  std::error_code no_size;
  if (fs::is_regular_file(path, no_size)) stored_ = fs::file_size(path, no_size);
  check_size(stored_);
}

void FileStream::check_size(std::size_t size) const {
  if (size <= max_bytes_) return;
  throw LimitError(
      as_utf8(fmt::format("{} holds more than {}, the limit for a file", path_.string(),
                          format_bytes(static_cast<double>(max_bytes_)))));
}

std::size_t FileStream::read(char* bytes, std::size_t size) {
  const std::size_t count = gzfread(bytes, 1, size, stream_.get());
  check_status(stream_.get(), path_);
  check_size(gztell(stream_.get()));
  return count;
}

double FileStream::fraction() const {
  if (stored_ == 0) return 0;
  return std::min(1.0, static_cast<double>(gzoffset(stream_.get())) / static_cast<double>(stored_));
}

std::string read_file(const fs::path& path, const Progress& progress, std::size_t max_bytes) {
  FileStream file(path, max_bytes);
  const std::size_t stored = file.stored();

  Reporter reporter(progress, "reading");
  std::string chunk(kChunk, '\0');
  // Empty at the end of the file.
  const auto next_chunk = [&] {
    const std::size_t count = file.read(chunk.data(), kChunk);
    reporter.report(file.fraction());
    return std::string_view(chunk.data(), count);
  };
  std::string bytes;
  bytes.reserve(stored);
  for (auto piece = next_chunk(); !piece.empty(); piece = next_chunk()) {
    bytes += piece;
    if (stored != 0 && bytes.size() == kUnmeasured && gzdirect(file.handle()) == 0) {
      while (!next_chunk().empty()) continue;
      bytes.reserve(gztell(file.handle()));
      if (gzseek(file.handle(), kUnmeasured, SEEK_SET) < 0) cannot("read", path, system_reason());
    }
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes, bool gzipped,
                const Progress& progress) {
  const auto produce = [&](const ByteSink& write) {
    Reporter reporter(progress, "writing");
    for (std::size_t done = 0; done < bytes.size(); done += kChunk) {
      write(bytes.substr(done, kChunk));
      reporter.report(static_cast<double>(done) / static_cast<double>(bytes.size()));
    }
  };
  write_file(path, produce, gzipped, progress);
}

void write_file(const fs::path& path, const std::function<void(const ByteSink&)>& produce,
                bool gzipped, const Progress& progress) {
  if (progress) progress("writing", 0);
  Draft draft;
  try {
    const fs::path target = fs::weakly_canonical(path);  // A link stays a link.
    const fs::file_status old = fs::status(target);
    if (fs::exists(old)) {
      if (!fs::is_regular_file(old)) cannot("write", path, "it is not an ordinary file");
      require(access(target.c_str(), W_OK) == 0);
    }
    const fs::path name =
        target.parent_path() / fmt::format(".hyperdo-{:x}", std::random_device()());
    const int descriptor =
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, fs::exists(old) ? 0600 : 0666);
    require(descriptor >= 0);
    draft.path = name;
    write_all(descriptor, produce, gzipped);
    if (fs::exists(old)) fs::permissions(draft.path, old.permissions());
    fs::rename(draft.path, target);
    draft.path.clear();
  } catch (const std::system_error& error) {
    cannot("write", path, error.code().message());
  }
}

}  // namespace hyperdo
