#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hyperdo/graph/class_member.hpp"

namespace hyperdo {

/// A ClassMember is for a class that a Pattern cannot hold: one with lines, hyperedges or states.
using StructureOrPattern = std::variant<Structure, Pattern, ClassMember>;

/// A structure to fit, with what is arbitrary in it. Throws NoAnswerError for a pattern that no DAG
/// extends.
ClassMember member_of(const StructureOrPattern& graph, const Progress& progress = {});

/// Throws InputError if any edge is undecided.
Structure decided_structure(const StructureOrPattern& graph);

/// With undecided edges as lines.
Statements statements_of(const StructureOrPattern& graph);

/// `parse_structure`, except that dagitty's "pdag { a -> b; b -- c }" is a pattern. There `--` is
/// an unknown direction, and `parse_structure` refuses it. Likewise, a structure with a statement
/// "undecided a -- b" is a class member.
StructureOrPattern parse_structure_or_pattern(std::string_view text,
                                              std::string_view source = "<text>",
                                              const Progress& progress = {});

/// What the text says, which need not be a structure: it may have cycles. Undecided edges, a
/// pattern's too, are lines.
Statements parse_statements(std::string_view text, std::string_view source = "<text>");

/// Lists of names, such as "a, b; c", one to a statement. "a, b -> c" says the same.
std::vector<std::vector<std::string>> parse_groups(std::string_view text,
                                                   std::string_view source = "<text>");

/// Text that parses to the same graph.
std::string format_pattern(const Pattern& pattern);
std::string format_graph(const StructureOrPattern& graph);

}  // namespace hyperdo
