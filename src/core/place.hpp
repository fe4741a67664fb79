#pragma once

#include <fmt/core.h>

#include <boost/nowide/utf/utf.hpp>
#include <cstddef>
#include <string>
#include <string_view>

namespace hyperdo {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// "3:14" for a pointer into `text`. Both count from 1, and columns count characters.
inline std::string line_and_column(std::string_view text, const char* place) {
  std::size_t line = 1;
  std::size_t column = 1;
  for (const char* c = text.data(); c != place; ++c) {
    if (*c == '\n' || (*c == '\r' && (c + 1 == text.data() + text.size() || c[1] != '\n'))) {
      ++line;
      column = 1;
    } else if (boost::nowide::utf::utf_traits<char>::is_lead(*c)) {
      ++column;
    }
  }
  return fmt::format("{}:{}", line, column);
}

}  // namespace hyperdo
