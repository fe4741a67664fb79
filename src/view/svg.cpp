#include "view/svg.hpp"

#include <fmt/core.h>

namespace hyperdo::view {

std::string svg_text(double x, double y, std::string_view style, std::string_view text) {
  std::string element = fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>)", x, y + 4, style);
  for (const char c : text) {
    element += c == '&' || c == '<' || c == '>' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return element + "</text>\n";
}

std::string svg_document(double width, double height, std::string_view style,
                         std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif" {2}>)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{3}</svg>\n",
      width, height, style, body);
}

}  // namespace hyperdo::view
