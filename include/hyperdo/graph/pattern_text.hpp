#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "hyperdo/graph/pattern.hpp"

namespace hyperdo {

using StructureOrPattern = std::variant<Structure, Pattern>;

/// `parse_structure`, except that dagitty's "pdag { a -> b; b -- c }" is a pattern. There `--` is
/// an unknown direction, and `parse_structure` refuses it.
StructureOrPattern parse_structure_or_pattern(std::string_view text,
                                              std::string_view source = "<text>",
                                              const Progress& progress = {});

/// Text that parses to the same pattern.
std::string format_pattern(const Pattern& pattern);

}  // namespace hyperdo
