#include "hyperdo/graph/class_member.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "graph/mixed_graph.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {

void check_undecided(const ClassMember& member) {
  if (member.undecided.empty()) return;
  const Statements& said = member.structure.statements();
  if (!said.hidden.empty() || !said.confounded.empty() || !said.noisy.empty()) {
    throw InputError(
        "undecided edges do not go with hidden causes or noisy vertices; decide the edges first");
  }
  const MixedGraph graph = observed_shadow(member.structure);
  for (const auto [first, second] : member.undecided) {
    if (graph.adjacent(first, second)) continue;
    throw InputError(fmt::format(
        "'{}' and '{}' are called undecided, but no edge joins them; remove that statement",
        said.vertices[first], said.vertices[second]));
  }
}

Pattern pattern_of(const ClassMember& member) {
  MixedGraph graph = observed_shadow(member.structure);
  for (const auto [first, second] : member.undecided) {
    if (const auto link = graph.find(first, second)) graph.undirect(link->edge);
  }
  return {member.names(), graph.arrows(), graph.undirected()};
}

bool is_dag(const ClassMember& member) {
  return member.structure.outline().component_count() == member.names().size();
}

std::optional<Edge> deciding_edge(const Hypergraph& graph, std::span<const Edge> undecided,
                                  std::span<const VertexId> asked, std::span<const VertexId> cut,
                                  std::span<const VertexId> shifted) {
  // A region is what lines and undecided edges connect. All members give it one conditional.
  const std::size_t count = graph.vertex_count();
  DisjointSets regions(count);
  for (VertexId v; v < count; ++v) regions.join(v, graph.members(graph.component_of(v))[0]);
  for (const auto [first, second] : undecided) regions.join(first, second);
  const auto members = Lists<VertexId>::grouped(count, [&](auto add) {
    for (VertexId v; v < count; ++v) add(regions.first(v), v);
  });

  const std::vector<bool> is_cut = flags_of(graph, cut);
  for (const auto vertices : {asked, shifted}) flags_of(graph, vertices);  // Refuses unknown ones.
  std::vector<bool> is_reached(count);
  std::vector<VertexId> waiting(asked.begin(), asked.end());
  while (!waiting.empty()) {
    const VertexId next = waiting.back();
    waiting.pop_back();
    const std::size_t region = regions.first(next);
    if (is_cut[next] || is_reached[region]) continue;
    is_reached[region] = true;
    for (const VertexId member : members[region]) {
      for (const HyperedgeId edge : graph.incoming(member)) {
        waiting.insert(waiting.end(), graph.tail(edge).begin(), graph.tail(edge).end());
      }
    }
  }

  std::vector<std::optional<Edge>> at_vertex(count);
  std::vector<std::optional<Edge>> in_region(count);
  for (const Edge edge : undecided) {
    at_vertex[edge.first] = at_vertex[edge.second] = in_region[regions.first(edge.first)] = edge;
  }
  for (const auto treated : {cut, shifted}) {
    for (const VertexId v : treated) {
      const std::size_t region = regions.first(v);
      if (is_reached[region] && in_region[region]) {
        return at_vertex[v] ? at_vertex[v] : in_region[region];
      }
    }
  }
  return std::nullopt;
}

}  // namespace hyperdo
