#include "graph/statements.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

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

void check_noisy_vertices(const Structure& structure) {
  const Hypergraph& graph = structure.outline();
  for (const auto& [effect, off] : structure.statements().noisy) {
    const ComponentId component = graph.component_of(effect);
    if (graph.members(component).size() > 1) {
      throw InputError(fmt::format(
          "'{}' is noisy, so it cannot be in the chain component {{{}}}; give it only arrows",
          graph.name(effect), listed(graph.names(), graph.members(component))));
    }
    const std::vector<VertexId> causes = graph.parents(component);
    std::set<VertexId> unnamed(causes.begin(), causes.end());
    unnamed.insert(effect);
    for (const auto& state : off) {
      if (unnamed.erase(state.vertex) > 0) continue;
      throw InputError(
          fmt::format("'noisy {0}' names an off state for '{1}'; name at most one each, for '{0}' "
                      "and its causes",
                      graph.name(effect), graph.name(state.vertex)));
    }
  }
}

Structure without_noisy_mechanisms(const Structure& structure) {
  if (structure.statements().noisy.empty()) return structure;
  Statements said = structure.statements();
  std::vector<bool> is_noisy(said.vertices.size());
  for (const NoisyVertex& noisy : std::exchange(said.noisy, {})) is_noisy[noisy.effect] = true;
  std::erase_if(said.arrows, [&](Edge arrow) { return is_noisy[arrow.second]; });
  std::erase_if(said.hyperedges, [&](const Hyperedge& edge) { return is_noisy[edge.head[0]]; });
  return Structure(std::move(said));
}

}  // namespace hyperdo
