#pragma once

#include <iconv.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/disk.hpp"

namespace hyperdo {

/// A window that slides over the lines of a text file, which it holds as UTF-8.
class TextStream {
 public:
  /// This many bytes past the end of a window may be read.
  static constexpr std::size_t kPadding = 64;

  TextStream(const std::filesystem::path& path, const std::optional<std::string>& encoding);

  /// The whole lines in the next `size` bytes, each with a line end. Valid until the next call.
  std::string_view window(std::size_t size);
  /// Whether the last window reached the end of the file.
  bool is_last() const { return is_last_; }
  void skip(std::size_t size) { begin_ += size; }
  double fraction() const { return file_.fraction(); }

 private:
  std::size_t decode(char* out, std::size_t size);

  FileStream file_;
  std::string name_;
  std::string encoding_;
  std::unique_ptr<void, decltype(&iconv_close)> decoder_{nullptr, iconv_close};
  std::string undecoded_;
  std::size_t decoded_lines_ = 0;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool is_drained_ = false;
  bool is_last_ = false;
};

/// The length of the whole lines that `text` starts with. It never ends within a CRLF.
std::size_t whole_lines(std::string_view text);

}  // namespace hyperdo
