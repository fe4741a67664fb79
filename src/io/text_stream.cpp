#include "io/text_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "io/utf8.hpp"

namespace hyperdo {

TextStream::TextStream(const std::filesystem::path& path,
                       const std::optional<std::string>& encoding)
    : file_(path, kMaxCsvBytes), name_(as_utf8(path.string())), encoding_(encoding.value_or("")) {
  if (encoding) {
    iconv_t decoder = iconv_open("UTF-8", encoding->c_str());
    if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
      throw InputError(fmt::format(
          "the encoding '{}' is unknown; use a name such as utf-8, utf-16, latin1 or cp1252",
          as_utf8(*encoding)));
    }
    decoder_.reset(decoder);
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  window(kByteOrderMark.size());
  if (buffer_.starts_with(kByteOrderMark)) skip(kByteOrderMark.size());
}

std::string_view TextStream::window(std::size_t size) {
  if (end_ - begin_ < size && !is_drained_) {
    std::copy(buffer_.begin() + begin_, buffer_.begin() + end_, buffer_.begin());
    end_ -= std::exchange(begin_, 0);
    const std::size_t room = size + kPadding;  // More than a character, so decoding never stalls.
    buffer_.resize(std::max(buffer_.size(), room + 1 + kPadding));
    while (end_ < size && !is_drained_) {
      char* const out = buffer_.data() + end_;
      const std::size_t count = decoder_ ? decode(out, room - end_) : file_.read(out, room - end_);
      end_ += count;
      is_drained_ = count == 0;
    }
    if (is_drained_ && end_ > 0 && buffer_[end_ - 1] != '\n') buffer_[end_++] = '\n';
  }
  const std::string_view text(buffer_.data() + begin_, end_ - begin_);
  is_last_ = is_drained_ && text.size() <= size;
  return is_last_ ? text : text.substr(0, whole_lines(text.substr(0, size)));
}

std::size_t TextStream::decode(char* out, std::size_t size) {
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(std::max(kept, size));
  undecoded_.resize(kept + file_.read(undecoded_.data() + kept, undecoded_.size() - kept));
  char* in = undecoded_.data();
  std::size_t in_left = undecoded_.size();
  char* end = out;
  const bool has_stopped = iconv(decoder_.get(), &in, &in_left, &end, &size) == SIZE_MAX;
  const bool is_wrong = has_stopped && (errno == EILSEQ || end == out);
  decoded_lines_ += std::count(out, end, '\n');
  if (is_wrong) {
    throw InputError(
        fmt::format("{}:{}: some bytes are not {}; name the encoding that the file was saved in",
                    name_, decoded_lines_ + 1, encoding_));
  }
  undecoded_.erase(0, undecoded_.size() - in_left);
  return end - out;
}

std::size_t whole_lines(std::string_view text) {
  if (const std::size_t feed = text.rfind('\n'); feed != std::string_view::npos) return feed + 1;
  // A line feed may yet follow the last two bytes.
  return text.size() < 3 ? 0 : text.rfind('\r', text.size() - 3) + 1;
}

}  // namespace hyperdo
