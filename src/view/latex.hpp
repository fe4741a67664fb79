#pragma once

#include <string>
#include <string_view>

namespace hyperdo::view {

/// A name in LaTeX's mathematics mode, where it stays text.
std::string latex_name(std::string_view name);

}  // namespace hyperdo::view
