#include "io/csv_scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/limits.hpp"
#include "io/csv_formula.hpp"

namespace hyperdo {
namespace {

constexpr std::ptrdiff_t kMarkedBytes = 64;

/// A bit for each separator, quote and line end in a block.
std::uint64_t marks_in(const char* block, const char* end, char separator) {
  static_assert(std::endian::native == std::endian::little);
  using Bytes = char __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  std::uint64_t bits = 0;
  for (unsigned at = 0; at < kMarkedBytes; at += sizeof(Bytes)) {
    Bytes c;
    std::memcpy(&c, block + at, sizeof c);
    const auto is_mark = (c == separator) | (c == '"') | (c == '\n') | (c == '\r');
    // Each byte keeps a different bit, and the product sums the bytes.
    const Words flags = std::bit_cast<Words>(is_mark) & 0x8040201008040201U;
    const auto gathered = [](std::uint64_t word) { return (word * 0x0101010101010101U) >> 56U; };
    bits |= (gathered(flags[0]) | gathered(flags[1]) << 8U) << at;
  }
  return end - block < kMarkedBytes ? bits & ~(~std::uint64_t{0} << (end - block)) : bits;
}

bool is_blank_between(const char* begin, const char* end) {
  return begin == end || trimmed({begin, end}).empty();
}

/// Some programs on Windows end lines with two carriage returns and a line feed.
std::size_t line_end_size(std::string_view rest) {
  if (rest.starts_with("\r\n")) return 2;
  return rest.starts_with("\r\r\n") ? 3 : 1;
}

std::size_t room_after(std::size_t cells) {
  if (cells < kMaxCsvColumns) return std::min(2 * cells + 16, kMaxCsvColumns);
  throw LimitError(fmt::format(
      "a row of the table has more than {} cells, the limit; see whether it has lost its line ends",
      kMaxCsvColumns));
}

}  // namespace

inline const char* CsvScanner::Marks::next() {
  while (bits == 0) {
    if (end - block <= kMarkedBytes) return end;
    block += kMarkedBytes;
    bits = marks_in(block, end, separator);
  }
  const char* const mark = block + std::countr_zero(bits);
  bits &= bits - 1;
  return mark;
}

inline const char* CsvScanner::Marks::next_quote(std::size_t& lines) {
  const char* mark = next();
  for (; mark != end && *mark != '"'; mark = next()) lines += *mark == '\n' ? 1 : 0;
  return mark;
}

CsvScanner::CsvScanner(std::string_view text, char separator)
    : position_(text.data()), marks_{text.data(), text.data() + text.size(), separator} {
  marks_.bits = marks_in(marks_.block, marks_.end, separator);
}

CsvScanner::Found CsvScanner::next() {
  if (position_ == marks_.end) return Found::kEnd;
  Marks marks = marks_;  // A copy stays in registers.
  std::size_t lines = 1;
  std::size_t count = 0;
  const auto stop = [&](Found found) {
    cell_count_ = count;
    return found;
  };
  const char* mark = nullptr;
  for (const char* start = position_; mark == nullptr || *mark == marks.separator;
       start = mark + 1) {
    mark = marks.next();
    if (*mark == '"' && is_blank_between(start, mark)) {
      const char* closing = nullptr;
      while (closing == nullptr || (mark == closing + 1 && *mark == '"')) {
        mark = marks.next_quote(lines);
        if (mark == marks.end) return stop(Found::kOpenQuote);
        closing = mark;
        mark = marks.next();
      }
      if (*mark == '"' || !is_blank_between(closing + 1, mark)) return stop(Found::kTextAfterQuote);
    }
    while (*mark == '"') mark = marks.next();
    if (count == cells_.size()) cells_.resize(room_after(count));
    cells_[count++] = {start, mark};
  }
  position_ = mark + line_end_size({mark, marks.end});
  while (mark + 1 < position_) mark = marks.next();
  marks_ = marks;
  lines_ += lines;
  return stop(Found::kRecord);
}

std::string cell_text(std::string_view cell) {
  cell = trimmed(cell);
  const bool is_quoted = cell.starts_with('"');
  if (is_quoted) cell = trimmed(cell.substr(1, cell.size() - 2));
  if (cell.starts_with('\'') && needs_formula_guard(cell)) cell.remove_prefix(1);
  if (!is_quoted) return std::string(cell);
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) {
    if (!cell.substr(i).starts_with("\r\n")) text += cell[i];
  }
  return text;
}

}  // namespace hyperdo
