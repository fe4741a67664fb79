#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "io/source.hpp"

namespace hyperdo {

/// The words of a UAI model or evidence file. '#' starts a comment.
class UaiScanner {
 public:
  explicit UaiScanner(Source& source) : source_(source), cursor_(source.begin()) {}

  /// The start of the next word, or the end of the text.
  const char* place() {
    while (cursor_ != source_.end() && ends_word(*cursor_)) {
      if (*cursor_++ != '#') continue;
      cursor_ = std::find_if(cursor_, source_.end(), is_line_end);
    }
    return cursor_;
  }
  bool at_end() { return place() == source_.end(); }

  /// Empty at the end of the text.
  std::string_view word() {
    const char* start = place();
    source_.reached(start);
    cursor_ = std::find_if(start, source_.end(), ends_word);
    return {start, cursor_};
  }
  std::size_t count(std::string_view what) { return source_.count(word(), what); }
  double entry() {
    place();
    return source_.entry(cursor_, ends_word);
  }

 private:
  static bool ends_word(char c) { return is_space(c) || c == '#'; }

  Source& source_;
  const char* cursor_;
};

}  // namespace hyperdo
