#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace hyperdo {

/// The tokens of a BIF file. Commas and comments count as white space.
class BifScanner {
 public:
  explicit BifScanner(Source& source) : source_(source), cursor_(source.begin()) {}

  /// The start of the next token, or the end of the text.
  const char* place();
  void move_to(const char* place) { cursor_ = place; }
  /// The first character of the next token, or zero at the end of the text.
  char peek() { return place() == source_.end() ? '\0' : *cursor_; }

  /// Takes the next token if it is `mark`.
  bool accept(char mark);
  void expect(char mark);
  /// A bare word, or else one character. Empty at the end of the text.
  std::string_view word();

  bool at_name();
  /// A bare word or the contents of a quoted string, valid until the next call.
  std::string_view name();
  /// Appends the numbers up to a semicolon, and takes that too.
  void entries(std::vector<double>& values);

  /// Skips what follows the word `property`, with its semicolon.
  void skip_property();
  /// Skips to the end of the block, with its brace.
  void skip_block();

 private:
  bool at_comment(const char* place) const;
  void skip_comment();

  Source& source_;
  const char* cursor_;
  std::string unescaped_;
};

/// `name` as a token: bare if all readers take it so, and otherwise quoted.
std::string bif_token(std::string_view name);

}  // namespace hyperdo
