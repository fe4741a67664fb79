#pragma once

#include <string>
#include <string_view>

#include "view/scene.hpp"

namespace hyperdo::view {

/// `text` as it must stand in one of Graphviz's HTML-like labels to be shown as it is.
std::string dot_text(std::string_view text);

/// The attributes of a vertex, without the brackets.
std::string dot_attributes(const Box& box);

}  // namespace hyperdo::view
