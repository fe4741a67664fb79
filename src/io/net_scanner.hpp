#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace hyperdo {

/// The tokens of a Hugin NET file. Comments count as white space.
class NetScanner {
 public:
  explicit NetScanner(Source& source) : source_(source), cursor_(source.begin()) {}

  /// The start of the next token, or the end of the text.
  const char* place();
  void move_to(const char* place) { cursor_ = place; }
  /// The first character of the next token, or zero at the end of the text.
  char peek() { return place() == source_.end() ? '\0' : *cursor_; }

  /// Takes the next token if it is `mark`.
  bool accept(char mark);
  void expect(char mark);
  /// A bare word, a string with its quotes, or else one mark. Empty at the end of the text.
  std::string_view token();
  /// A bare word, or the contents of a string.
  std::string name();

  /// These take an attribute's value, and the semicolon after it.
  void entries(std::vector<double>& values);
  /// Returns whether it has more than parentheses.
  bool skip_value();

 private:
  bool take_parenthesis(std::size_t& depth);
  void end_value(std::size_t depth);

  Source& source_;
  const char* cursor_;
};

/// The attribute that holds the name for which a node's identifier stands. It includes the
/// identifier, so that it lapses if another program renames the node.
inline std::string net_name_key(const std::string& id) { return "hyperdo_name_" + id; }

}  // namespace hyperdo
