#include "hyperdo/graph/redirection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {

std::vector<bool> flags_of(const Hypergraph& graph, std::span<const VertexId> vertices) {
  std::vector<bool> flags(graph.vertex_count());
  for (const std::size_t vertex : vertices) {
    if (vertex >= flags.size()) {
      throw InputError(fmt::format("vertex id {} is past the {} vertices", vertex, flags.size()));
    }
    flags[vertex] = true;
  }
  return flags;
}

Hyperedge redirect(const Hypergraph& graph, HyperedgeId edge, const std::vector<bool>& intervened) {
  Hyperedge result{{graph.tail(edge).begin(), graph.tail(edge).end()}, {}};
  for (const VertexId vertex : graph.head(edge)) {
    (intervened[vertex] ? result.tail : result.head).push_back(vertex);
  }
  return result;
}

Hypergraph intervene(const Hypergraph& graph, std::span<const VertexId> intervened) {
  const std::vector<bool> flags = flags_of(graph, intervened);
  std::vector<Hyperedge> hyperedges;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    Hyperedge redirected = redirect(graph, edge, flags);
    if (!redirected.head.empty()) hyperedges.push_back(std::move(redirected));
  }
  return {graph.names(), hyperedges};
}

Components anterior_components(const Hypergraph& graph, std::span<const VertexId> seeds,
                               const std::vector<bool>& intervened) {
  std::vector<bool> placed = intervened;
  std::vector<bool> crossed(graph.hyperedge_count());
  std::vector<VertexId> members;
  std::vector<HyperedgeId> edges;
  Components found;

  // Redirection only splits components, so their original order still puts parents first.
  const auto earlier = [&](VertexId a, VertexId b) {
    return std::pair(graph.component_of(a), a) < std::pair(graph.component_of(b), b);
  };
  std::vector<VertexId> anterior;
  const auto reach = [&](VertexId vertex) {
    if (placed[vertex]) return;
    placed[vertex] = true;
    anterior.push_back(vertex);
  };
  std::ranges::for_each(seeds, reach);
  for (std::size_t i = 0; i < anterior.size(); ++i) {
    for (const HyperedgeId edge : graph.incoming(anterior[i])) {
      if (crossed[edge]) continue;
      crossed[edge] = true;
      std::ranges::for_each(graph.scope(edge), reach);
    }
  }
  std::sort(anterior.begin(), anterior.end(), earlier);

  // Clearing the same marks again, through heads alone, collects one component at a time.
  for (const VertexId start : anterior) {
    if (!placed[start]) continue;
    placed[start] = false;
    members.assign(1, start);
    edges.clear();
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const HyperedgeId edge : graph.incoming(members[i])) {
        if (!crossed[edge]) continue;
        crossed[edge] = false;
        edges.push_back(edge);
        for (const VertexId neighbour : graph.head(edge)) {
          if (intervened[neighbour] || !placed[neighbour]) continue;
          placed[neighbour] = false;
          members.push_back(neighbour);
        }
      }
    }
    found.members.push_back(members);
    found.hyperedges.push_back(edges);
  }
  return found;
}

}  // namespace hyperdo
