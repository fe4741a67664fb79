#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hyperdo::view {

/// A <text> element with its middle at height `y`. `text` is printable, and is escaped here.
std::string svg_text(double x, double y, std::string_view style, std::string_view text);

/// A whole drawing on white, in pixels. `style` is attributes that all of `body` inherits.
std::string svg_document(double width, double height, std::string_view style,
                         std::string_view body);

/// The extension of an output file, in small letters.
std::string lower_extension(const std::filesystem::path& path);

}  // namespace hyperdo::view
