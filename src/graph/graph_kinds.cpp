#include <fmt/core.h>

#include "graph/structure_scanner.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/pattern_text.hpp"

namespace hyperdo {

ClassMember member_of(const StructureOrPattern& graph, const Progress& progress) {
  if (const auto* structure = std::get_if<Structure>(&graph)) return {*structure};
  if (const auto* member = std::get_if<ClassMember>(&graph)) return *member;
  const Pattern closed = apply_meek_rules(std::get<Pattern>(graph), progress);
  return {dag_extension(closed, progress),
          {closed.undirected().begin(), closed.undirected().end()}};
}

Structure decided_structure(const StructureOrPattern& graph) {
  const ClassMember member = member_of(graph);
  if (member.undecided.empty()) return member.structure;
  throw InputError(fmt::format(
      "the edge between '{}' and '{}' is undecided, and here each must be known. Learn with tiers, "
      "blocks or 'mutual', or ask 'effect' for the range over the class",
      member.names()[member.undecided[0].first], member.names()[member.undecided[0].second]));
}

Statements statements_of(const StructureOrPattern& graph) {
  if (const auto* structure = std::get_if<Structure>(&graph)) return structure->statements();
  const auto* member = std::get_if<ClassMember>(&graph);
  const Pattern pattern = member != nullptr ? pattern_of(*member) : std::get<Pattern>(graph);
  Statements said{pattern.names(),
                  {pattern.arrows().begin(), pattern.arrows().end()},
                  {pattern.undirected().begin(), pattern.undirected().end()}};
  if (member != nullptr) said.states = member->structure.statements().states;
  return said;
}

std::vector<std::vector<std::string>> parse_groups(std::string_view text, std::string_view source) {
  const Progress none;
  StructureScanner in(text, source, none);
  std::vector<std::vector<std::string>> groups;
  while (!in.token().empty()) {
    if (in.at_break()) {
      in.advance();
      continue;
    }
    std::vector<std::string>& group = groups.emplace_back();
    do group.push_back(in.take_name());
    while (in.take(","));
    if (!in.token().empty() && !in.at_break() && !in.take("->")) {
      in.expected("a comma, or a semicolon before the next group");
    }
  }
  if (groups.empty()) {
    throw InputError(fmt::format("{}: there is no name; write groups such as 'a, b; c'", source));
  }
  return groups;
}

}  // namespace hyperdo
