#include "graph/statements.hpp"

#include <fmt/core.h>

#include "hyperdo/core/error.hpp"

namespace hyperdo {

VertexId add_vertex(Statements& statements, std::string name) {
  while (!statements.vertices.insert(name).second) name += '_';
  statements.states.resize(statements.vertices.size());
  return VertexId(statements.vertices.size() - 1);
}

void add_hidden_cause(Statements& statements, Edge pair) {
  const Names& names = statements.vertices;
  const VertexId cause =
      add_vertex(statements, fmt::format("U_{}_{}", names[pair.first], names[pair.second]));
  statements.arrows.push_back({cause, pair.first});
  statements.arrows.push_back({cause, pair.second});
  statements.hidden.push_back(cause);
}

void add_pairs(std::vector<Edge>& edges, std::span<const VertexId> vertices) {
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    for (const VertexId later : vertices.subspan(i + 1)) edges.push_back({vertices[i], later});
  }
}

void check_edge_count(double count, std::string_view what) {
  if (count <= kMaxEdges) return;
  throw LimitError(
      fmt::format("{} would list {:.0f} edges, past the limit of {}; ask about single vertices, "
                  "which needs no such list",
                  what, count, kMaxEdges));
}

}  // namespace hyperdo
