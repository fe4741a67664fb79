#pragma once

#include <boost/nowide/utf/convert.hpp>
#include <string>
#include <string_view>

namespace hyperdo {

/// `text` with the replacement character in place of each sequence that is not UTF-8.
inline std::string as_utf8(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

inline bool is_utf8(std::string_view text) { return as_utf8(text) == text; }

}  // namespace hyperdo
