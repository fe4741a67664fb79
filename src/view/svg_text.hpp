#pragma once

#include <string>
#include <string_view>

namespace hyperdo::view {

/// A <text> element with its middle at height `y`. `text` is printable, and is escaped here.
std::string svg_text(double x, double y, std::string_view style, std::string_view text);

}  // namespace hyperdo::view
