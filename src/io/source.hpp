#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/error.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Compares with a `keyword` in lower case, ignoring the case of `word`.
bool is_keyword(std::string_view word, std::string_view keyword);

/// Where a piece of the input starts.
constexpr const char* place_of(std::string_view piece) { return piece.data(); }

/// A piece of the input for a message: in quotes and cut short, or "the end of the file" if empty.
std::string shown(std::string_view piece);

/// The text that a reader works on, with what all readers need: errors that give the place,
/// progress, numbers and limits. A place is a pointer into `text()`.
class Source {
 public:
  /// Skips a byte order mark, and refuses what is plainly not UTF-8 text. The arguments must
  /// outlive the source.
  Source(std::string_view text, std::string_view name, const Progress& progress);

  std::string_view text() const { return text_; }
  const char* begin() const { return text_.data(); }
  const char* end() const { return text_.data() + text_.size(); }

  /// Converts the text from ISO-8859-1. Earlier places are void.
  void decode_latin1();

  /// Throws "name:line:column: message", or "name: message" if `place` is null.
  template <class ErrorType = InputError, class... Args>
  [[noreturn]] void fail(const char* place, fmt::format_string<Args...> message,
                         Args&&... args) const {
    throw ErrorType(located(place, fmt::vformat(message, fmt::make_format_args(args...))));
  }

  /// Reports progress. Cheap enough to call for each token.
  void reached(const char* place) {
    if (place >= next_report_) report(place);
  }

  /// Reads the table entry at `cursor` and moves past it. The entry ends with the text, or before
  /// a character for which `ends` holds, which gets it by reference and so may look ahead.
  template <class Ends>
  double entry(const char*& cursor, Ends ends) {
    const char* start = cursor;
    reached(start);
    const double value = leading_entry(cursor, end());
    if (value >= 0 && (cursor == end() || ends(*cursor))) return value;
    while (cursor != end() && (cursor == start || !ends(*cursor))) ++cursor;
    refuse_entry(start, {start, cursor});
  }

  /// The same for a `word` that was copied from `place`.
  double entry(const char* place, std::string_view word);

  /// `word`, a piece of the text, as a whole number. `what` names it in the error.
  std::size_t count(std::string_view word, std::string_view what) const;

  /// Counts the entries of one more table against the limit, and returns their number.
  std::size_t add_table(const char* place, double entries);

  /// Builds the model, and puts the name of the source in front of any error.
  Model model(std::vector<Variable> variables, std::vector<Potential> potentials) const;

 private:
  /// Moves past a number. The result is an entry only if it is at least 0.
  static double leading_entry(const char*& cursor, const char* end) {
    double value = -1;
    cursor = std::from_chars(cursor + (cursor != end && *cursor == '+'), end, value).ptr;
    return value <= std::numeric_limits<double>::max() ? value : -1;
  }
  std::string located(const char* place, std::string_view message) const;
  void report(const char* place);
  [[noreturn]] void refuse_entry(const char* place, std::string_view word) const;

  std::string decoded_;
  std::string_view text_;
  std::string_view name_;
  Reporter reporter_;
  const char* next_report_;
  double table_entries_ = 0;
};

}  // namespace hyperdo
