#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hyperdo {

/// Splits text into records and cells. A cell that starts with a quote, after any spaces, runs to
/// the matching one; any other quote is an ordinary character.
class CsvScanner {
 public:
  enum class Found : std::uint8_t { kRecord, kEnd, kOpenQuote, kTextAfterQuote };

  /// `text` is part of a TextStream's window, and ends with a line end.
  CsvScanner(std::string_view text, char separator);

  /// Moves past the next record, if it finds one.
  Found next();
  /// The last record's cells as written, or those before the quote at fault.
  std::span<const std::string_view> cells() const { return {cells_.data(), cell_count_}; }
  /// Where the next record starts, and how many lines precede it.
  const char* position() const { return position_; }
  std::size_t lines() const { return lines_; }

 private:
  /// Finds separators, quotes and line ends, 64 bytes at a time.
  struct Marks {
    const char* block;
    const char* end;
    char separator;
    std::uint64_t bits = 0;

    /// `end` if there is none.
    const char* next();
    /// The next quote or `end`. Adds the line feeds that it passes to `lines`.
    const char* next_quote(std::size_t& lines);
  };

  const char* position_;
  Marks marks_;
  std::size_t lines_ = 0;
  std::vector<std::string_view> cells_;
  std::size_t cell_count_ = 0;
};

/// What a cell says, without its quotes and the spaces around it.
std::string cell_text(std::string_view cell);

}  // namespace hyperdo
