#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/io/limits.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace hyperdo {

/// A file or a pipe, decompressed if it is gzipped. Throws InputError if it cannot be read or is
/// damaged, and LimitError past `max_bytes`.
class FileStream {
 public:
  FileStream(const std::filesystem::path& path, std::size_t max_bytes);

  /// Returns how many bytes it read: fewer than `size` only at the end.
  std::size_t read(char* bytes, std::size_t size);
  /// Its size on the disk, and how much of that has been read. Both are zero for a pipe.
  std::size_t stored() const { return stored_; }
  double fraction() const;
  gzFile_s* handle() const { return stream_.get(); }

 private:
  void check_size(std::size_t size) const;

  std::filesystem::path path_;
  std::size_t max_bytes_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::size_t stored_ = 0;
};

/// The bytes of a file, decompressed if they are gzipped. Throws InputError if the file cannot be
/// read or is damaged, and LimitError past `max_bytes`.
std::string read_file(const std::filesystem::path& path, const Progress& progress = {},
                      std::size_t max_bytes = kMaxFileBytes);

/// Creates or replaces a file, whole or not at all. Throws InputError if that fails.
void write_file(const std::filesystem::path& path, std::string_view bytes, bool gzipped,
                const Progress& progress = {});

using ByteSink = std::function<void(std::string_view bytes)>;

/// The same for bytes that `produce` passes on a piece at a time. It reports its own progress.
void write_file(const std::filesystem::path& path,
                const std::function<void(const ByteSink&)>& produce, bool gzipped,
                const Progress& progress = {});

}  // namespace hyperdo
