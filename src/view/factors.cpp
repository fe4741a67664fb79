#include "view/factors.hpp"

#include <numeric>

#include "hyperdo/graph/redirection.hpp"

namespace hyperdo::view {
std::vector<Factor> factors_of(const Hypergraph& graph, std::span<const VertexId> intervened) {
  const std::vector<bool> flags = flags_of(graph, intervened);
  std::vector<VertexId> vertices(graph.vertex_count());
  std::iota(vertices.begin(), vertices.end(), VertexId(0));
  const Components components = anterior_components(graph, vertices, flags);

  std::vector<Factor> factors(components.size());
  for (std::size_t i = 0; i < factors.size(); ++i) {
    std::vector<VertexId> tails;
    for (const HyperedgeId edge : as_set(components.hyperedges[i])) {
      factors[i].terms.push_back({edge, redirect(graph, edge, flags)});
      const std::vector<VertexId>& tail = factors[i].terms.back().hyperedge.tail;
      tails.insert(tails.end(), tail.begin(), tail.end());
    }
    factors[i].members = as_set(components.members[i]);
    factors[i].parents = as_set<VertexId>(tails);
  }
  return factors;
}

std::string potential_name(HyperedgeId edge) { return "ψ" + std::to_string(edge + 1); }

}  // namespace hyperdo::view
