#include "io/csv_formula.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace hyperdo {

bool needs_formula_guard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  if (text[start] != '+' && text[start] != '-') return false;
  if (text.find_first_not_of("+-") == std::string_view::npos) return false;
  if (text.substr(start + 1).starts_with('-')) return true;  // "--5" would become 5.
  double number = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + start + 1, end, number);
  return read.ptr != end || !std::isfinite(number);
}

}  // namespace hyperdo
