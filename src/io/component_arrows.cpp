#include "io/component_arrows.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/io/limits.hpp"

namespace hyperdo {

std::vector<Hyperedge> component_arrows(const Hypergraph& graph, ComponentId component,
                                        std::string_view format) {
  const auto members = graph.members(component);
  const auto edges = graph.hyperedges(component);
  if (members.size() == 1) {
    if (edges.size() == 1) return {graph.hyperedge(edges.front())};
    return {{graph.parents(component), {members.front()}}};
  }
  const auto check_parents = [&](std::size_t count) {
    if (count <= kMaxDirectedParents) return;
    throw LimitError(fmt::format(
        "{} has only arrows, and with them one of {} would be past the limit of {} parents; save a "
        "model as JSON, and a structure as .txt",
        format, listed(graph.names(), members), kMaxDirectedParents));
  };
  // For each member that is left, itself and all that share a table with it.
  std::map<VertexId, std::set<VertexId>> joined;
  for (const HyperedgeId edge : edges) {
    const auto scope = graph.scope(edge);
    check_parents(scope.size() - 1);
    for (const VertexId member : graph.head(edge))
      joined[member].insert(scope.begin(), scope.end());
  }

  // The fewest neighbours go first, and then the latest, so that arrows tend to point forwards.
  const auto rank = [&](VertexId v) {
    return std::pair(joined[v].size(), graph.vertex_count() - v);
  };
  std::set<std::pair<std::size_t, std::size_t>> queue;
  for (const VertexId member : members) queue.insert(rank(member));
  std::vector<Hyperedge> families;
  while (!queue.empty()) {
    const VertexId child(graph.vertex_count() - queue.extract(queue.begin()).value().second);
    std::set<VertexId> others = std::move(joined.extract(child).mapped());
    others.erase(child);
    check_parents(others.size());
    families.push_back({{others.begin(), others.end()}, {child}});
    for (const VertexId parent : others) {
      if (!joined.contains(parent)) continue;
      queue.erase(rank(parent));
      joined[parent].erase(child);
      joined[parent].insert(others.begin(), others.end());
      queue.insert(rank(parent));
    }
  }
  return families;
}

void note_directed_components(std::vector<std::string>& notices, const Hypergraph& graph,
                              std::string_view format) {
  std::vector<VertexId> directed;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    if (graph.members(graph.component_of(vertex)).size() > 1) directed.push_back(vertex);
  }
  if (directed.empty()) return;
  notices.push_back(fmt::format(
      "{} has only arrows, so mutual influence became arrows of arbitrary direction. The "
      "distribution is the same, but interventions inside components are not preserved: those on "
      "{}",
      format, listed(graph.names(), directed)));
}

}  // namespace hyperdo
