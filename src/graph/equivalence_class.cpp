#include "hyperdo/graph/equivalence_class.hpp"

#include <algorithm>
#include <utility>

#include "graph/complexes.hpp"
#include "graph/mixed_graph.hpp"
#include "graph/orientation.hpp"

/// Both representatives of a class come from merging chain components, parents first. A component
/// can merge only into that of its latest parent, so one pass finds every merger.
namespace hyperdo {
namespace {

/// Removes the direction of each arrow inside a group.
void undirect_within(MixedGraph& graph, const std::vector<std::size_t>& group_of) {
  for (std::size_t edge = 0; edge < graph.edge_count(); ++edge) {
    const auto [from, to] = graph.edge(edge);
    if (group_of[from] == group_of[to]) graph.undirect(edge);
  }
}

/// A vertex joins its latest parent's group if that parent is adjacent to all its others, and it
/// has all of the group's parents.
void undirect_reversible(MixedGraph& dag, std::span<const VertexId> order) {
  const Lists<VertexId> parents_of = dag.ends(EdgeMark::kIn);
  std::vector<std::size_t> position(order.size());
  std::vector<std::size_t> group_of(order.size());  // Its first vertex, with the group's parents.
  for (std::size_t i = 0; i < order.size(); ++i) {
    const VertexId vertex = order[i];
    position[vertex] = i;
    group_of[vertex] = vertex;
    const auto parents = parents_of[vertex];
    if (parents.empty()) continue;
    const VertexId latest = std::ranges::max(parents, {}, [&](VertexId p) { return position[p]; });
    const std::size_t group = group_of[latest];
    const auto outside =
        std::ranges::count_if(parents, [&](VertexId p) { return group_of[p] != group; });
    if (outside == std::ssize(parents_of[group]) && dag.adjacent_to_all(latest, parents)) {
      group_of[vertex] = group;
    }
  }
  undirect_within(dag, group_of);
}

}  // namespace

Structure largest_chain_graph(const Structure& structure) {
  return largest_chain_graph_keeping(structure, {});
}

Structure largest_chain_graph_keeping(const Structure& structure, std::span<const Edge> kept) {
  MixedGraph graph = observed_shadow(structure);
  const Hypergraph& outline = structure.outline();
  const auto component_of = [&](VertexId v) -> std::size_t { return outline.component_of(v); };
  std::vector<std::size_t> group_of(graph.vertex_count());
  std::vector<std::vector<VertexId>> kept_parents(outline.component_count());
  for (const auto [from, to] : kept) kept_parents[component_of(to)].push_back(from);
  for (ComponentId component; component < outline.component_count(); ++component) {
    // A merger keeps the complexes if the latest parents are adjacent to all the parents.
    const std::vector<VertexId> parents = outline.parents(component);
    std::size_t group = component;
    if (!parents.empty()) {
      const VertexId latest = std::ranges::max(parents, {}, component_of);
      const bool can_merge = std::ranges::all_of(parents, [&](VertexId p) {
        return component_of(p) != component_of(latest) || graph.adjacent_to_all(p, parents);
      });
      const bool loses_arrow = std::ranges::any_of(
          kept_parents[component], [&](VertexId p) { return group_of[p] == group_of[latest]; });
      if (can_merge && !loses_arrow) group = group_of[latest];
    }
    for (const VertexId member : outline.members(component)) group_of[member] = group;
  }
  undirect_within(graph, group_of);
  return Structure(Statements{.vertices = structure.names(),
                              .arrows = graph.arrows(),
                              .lines = graph.undirected(),
                              .states = structure.statements().states});
}

std::optional<Pattern> cpdag(const Structure& structure, const Progress& progress) {
  // If any DAG is equivalent to a chain graph, then so is one that only directs its lines.
  MixedGraph graph = observed_shadow(structure);
  const auto order = extension_order(graph, progress);
  if (!order) return std::nullopt;
  direct_along(graph, *order);
  undirect_reversible(graph, *order);
  return Pattern(structure.names(), graph.arrows(), graph.undirected());
}

}  // namespace hyperdo
