#include "cli/structures.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/values.hpp"
#include "hyperdo/io/structures.hpp"

namespace hyperdo::cli {

Structure read_structure(const std::string& argument) {
  return load_structure(argument, terminal_progress());
}

std::vector<VertexId> parse_vertices(const Structure& structure,
                                     std::span<const std::string> words) {
  std::vector<VertexId> vertices;
  for (const std::string_view word : words) {
    if (const auto whole = structure.names().find(word)) {
      vertices.emplace_back(*whole);
      continue;
    }
    for (std::size_t start = 0; start < word.size();) {
      const std::size_t end = std::min(word.find(',', start), word.size());
      const std::string_view name = trimmed(word.substr(start, end - start));
      if (!name.empty()) vertices.push_back(structure.outline().id(name));
      start = end + 1;
    }
  }
  return vertices;
}

}  // namespace hyperdo::cli
