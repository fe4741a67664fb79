#include "cli/structures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/values.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/structures.hpp"

namespace hyperdo::cli {

Structure read_structure(const std::string& argument) {
  return load_structure(argument, terminal_progress());
}

ClassMember read_member(const std::string& argument) {
  const Progress progress = terminal_progress();
  return member_of(load_structure_or_pattern(argument, progress), progress);
}

std::vector<VertexId> parse_vertices(const Structure& structure,
                                     std::span<const std::string> words) {
  std::vector<VertexId> vertices;
  for (const std::string_view word : words) {
    if (const auto whole = structure.names().find(word)) {
      vertices.emplace_back(*whole);
      continue;
    }
    for (const std::string_view name : comma_separated(word)) {
      const std::string_view before_state = name.substr(0, name.find('='));
      if (!structure.names().find(name) && structure.names().find(before_state)) {
        throw InputError(fmt::format("{}: a structure is the same for every state; write {} alone",
                                     name, before_state));
      }
      if (!name.empty()) vertices.push_back(structure.outline().id(name));
    }
  }
  return vertices;
}

}  // namespace hyperdo::cli
