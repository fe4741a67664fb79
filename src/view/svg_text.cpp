#include "view/svg_text.hpp"

#include <fmt/core.h>

namespace hyperdo::view {

std::string svg_text(double x, double y, std::string_view style, std::string_view text) {
  std::string element = fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>)", x, y + 4, style);
  for (const char c : text) {
    element += c == '&' || c == '<' || c == '>' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return element + "</text>\n";
}

}  // namespace hyperdo::view
