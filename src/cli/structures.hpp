#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/graph/class_member.hpp"

namespace hyperdo::cli {

inline constexpr std::string_view kStructureHelp =
    "Text such as 'a -> b; b -- c', a file of it, or a model file";

/// Structure text, a file of it, or a model file.
Structure read_structure(const std::string& argument);

/// The same, or a pattern, for questions on which all members of a class agree.
ClassMember read_member(const std::string& argument);

/// The vertices that `words` name, in order. A word is a name or, failing that, a list "a, b".
std::vector<VertexId> parse_vertices(const Structure& structure,
                                     std::span<const std::string> words);

}  // namespace hyperdo::cli
