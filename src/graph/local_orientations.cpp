#include "hyperdo/graph/local_orientations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "graph/orientation.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {

std::vector<LocalOrientation> local_orientations(const Pattern& pattern,
                                                 std::span<const VertexId> vertices,
                                                 const Progress& progress) {
  const Pattern closed = apply_meek_rules(pattern, progress);
  std::vector<MixedGraph> open{{closed.names().size(), closed.arrows(), closed.undirected()}};
  std::vector<std::size_t> local;
  for (std::size_t edge = closed.arrows().size(); edge < open[0].edge_count(); ++edge) {
    const auto [first, second] = open[0].edge(edge);
    if (std::ranges::count(vertices, first) + std::ranges::count(vertices, second) > 0) {
      local.push_back(edge);
    }
  }

  // Under Meek's rules an undirected edge has extensions both ways, so no branch is a dead end.
  std::vector<LocalOrientation> found;
  Reporter reporter(progress, "directing edges");
  while (!open.empty()) {
    if (found.size() == kMostOrientations) {
      throw LimitError(fmt::format(
          "the edges at {} can be directed in more than {} ways; direct some of them, or intervene "
          "on fewer variables",
          listed(pattern.names(), vertices), kMostOrientations));
    }
    reporter.report(static_cast<double>(found.size()) / kMostOrientations);
    MixedGraph graph = std::move(open.back());
    open.pop_back();
    const std::vector<VertexId> order =
        extension_order(graph, progress).value_or(std::vector<VertexId>());
    close_under_meek_rules(graph, order, progress);
    const auto next =
        std::ranges::find_if(local, [&](std::size_t e) { return !graph.is_directed(e); });
    if (next == local.end()) {
      direct_along(graph, order);
      LocalOrientation& leaf = found.emplace_back(LocalOrientation{{}, graph.arrows()});
      for (const std::size_t edge : local) leaf.arrows.push_back(graph.edge(edge));
      continue;
    }
    for (const VertexId from : {graph.edge(*next).second, graph.edge(*next).first}) {
      open.emplace_back(graph).direct(*next, from);
    }
  }
  return found;
}

bool may_descend(const Pattern& pattern, VertexId from, VertexId to) {
  const MixedGraph graph(pattern.names().size(), pattern.arrows(), pattern.undirected());
  std::vector<bool> is_closed(graph.vertex_count());
  for (const HalfEdge& link : graph.links(from))
    is_closed[link.other] = graph.mark(link) == EdgeMark::kIn;
  std::vector<VertexId> reached{from};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const HalfEdge& link : graph.links(reached[i])) {
      if (graph.mark(link) == EdgeMark::kIn || is_closed[link.other]) continue;
      is_closed[link.other] = true;
      reached.push_back(link.other);
    }
  }
  return std::ranges::count(reached, to) > 0;
}

}  // namespace hyperdo
