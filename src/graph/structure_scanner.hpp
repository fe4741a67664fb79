#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hyperdo/core/error.hpp"
#include "hyperdo/core/progress.hpp"

namespace hyperdo {

/// Whether `name` reads back as itself without quotes.
bool is_bare_name(std::string_view name);

/// Whether a file's name ends in .dagitty, before any .gz and in either case.
bool is_dagitty_file(std::string_view name);

/// Splits structure text into names and signs, one token ahead of its reader.
class StructureScanner {
 public:
  /// The arguments must outlive the scanner. Throws InputError unless `text` is UTF-8.
  StructureScanner(std::string_view text, std::string_view source, const Progress& progress);

  /// The current token as it is written, with any quotes. Empty at the end of the text.
  std::string_view token() const { return token_; }
  std::string_view source() const { return source_; }
  std::size_t text_size() const { return text_.size(); }
  bool at_name() const { return is_name_; }
  /// At a line's end or a semicolon.
  bool at_break() const { return token_ == "\n" || token_ == "\r" || token_ == ";"; }

  void advance();
  /// Moves past the current token if it is `sign`.
  bool take(std::string_view sign);
  /// Moves past a name, and returns it without quotes and escapes. It may be empty.
  std::string take_name();
  /// From now on, line ends and semicolons are spaces.
  void ignore_breaks();

  /// Throws "source:line:column: message" for `where`, a piece of the text.
  template <class ErrorType = InputError>
  [[noreturn]] void fail(std::string_view where, std::string_view message) const {
    throw ErrorType(located(where, message));
  }
  /// Throws "expected `what`, but found ..." for the current token.
  [[noreturn]] void expected(std::string_view what) const;

 private:
  std::string located(std::string_view where, std::string_view message) const;
  void skip_spaces();
  std::size_t quoted_length() const;

  std::string_view text_;
  std::string_view source_;
  std::string_view rest_;
  std::string_view token_;
  bool is_name_ = false;
  bool ignores_breaks_ = false;
  Reporter reporter_;
  std::uint32_t token_count_ = 0;
};

}  // namespace hyperdo
