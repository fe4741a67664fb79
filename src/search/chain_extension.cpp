#include "search/chain_extension.hpp"

#include "graph/complexes.hpp"

namespace hyperdo::search {
namespace {

/// By group, the most that can come last together. A child in a new complex cannot, however few
/// others do: the complex would only get shorter.
std::vector<bool> terminal_groups(const MixedGraph& graph, std::span<const Edge> edges,
                                  std::span<const std::size_t> group_of) {
  std::vector<bool> is_last(graph.vertex_count(), true);
  for (const auto [from, to] : edges) {
    if (graph.mark(from, to) == EdgeMark::kOut) is_last[group_of[from]] = false;
  }
  for (bool has_shrunk = true; has_shrunk;) {
    std::vector<Edge> arrows;
    std::vector<Edge> others;
    for (const auto [a, b] : edges) {
      if (is_last[group_of[a]] == is_last[group_of[b]]) {
        others.push_back({a, b});
      } else {
        arrows.push_back(is_last[group_of[b]] ? Edge{a, b} : Edge{b, a});
      }
    }
    const std::vector<bool> is_in_complex =
        complex_arrows(MixedGraph(graph.vertex_count(), arrows, others), {});
    has_shrunk = false;
    for (std::size_t i = 0; i < arrows.size(); ++i) {
      const auto [from, to] = arrows[i];
      if (!is_in_complex[i] || graph.mark(from, to) == EdgeMark::kOut) continue;
      is_last[group_of[to]] = false;
      has_shrunk = true;
    }
  }
  return is_last;
}

}  // namespace

std::vector<VertexId> extend_to_chain_graph(MixedGraph& graph, std::vector<VertexId> left,
                                            std::span<const std::size_t> group_of) {
  while (true) {
    std::vector<bool> is_left(graph.vertex_count());
    for (const VertexId vertex : left) is_left[vertex] = true;
    std::vector<Edge> edges;
    for (std::size_t i = 0; i < graph.edge_count(); ++i) {
      const Edge edge = graph.edge(i);
      if (is_left[edge.first] && is_left[edge.second]) edges.push_back(edge);
    }
    const std::vector<bool> is_last = terminal_groups(graph, edges, group_of);
    if (std::erase_if(left, [&](VertexId v) { return is_last[group_of[v]]; }) == 0) return left;
    for (const VertexId from : left) {
      for (const HalfEdge& link : graph.links(from)) {
        if (is_last[group_of[link.other]] && !graph.is_directed(link.edge)) {
          graph.direct(link.edge, from);
        }
      }
    }
  }
}

}  // namespace hyperdo::search
