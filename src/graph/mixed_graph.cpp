#include "graph/mixed_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {

MixedGraph::MixedGraph(std::size_t vertex_count, std::span<const Edge> arrows,
                       std::span<const Edge> undirected)
    : edges_(arrows.begin(), arrows.end()), is_directed_(arrows.size(), true) {
  edges_.insert(edges_.end(), undirected.begin(), undirected.end());
  is_directed_.resize(edges_.size());
  const auto unsorted = Lists<HalfEdge>::grouped(vertex_count, [&](auto add) {
    for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
      add(edges_[edge].first, HalfEdge{edges_[edge].second, edge});
      add(edges_[edge].second, HalfEdge{edges_[edge].first, edge});
    }
  });
  links_ = Lists<HalfEdge>::grouped(vertex_count, [&](auto add) {
    for (VertexId vertex; vertex < vertex_count; ++vertex) {
      for (const HalfEdge& link : unsorted[vertex]) add(link.other, HalfEdge{vertex, link.edge});
    }
  });
}

std::optional<HalfEdge> MixedGraph::find(VertexId from, VertexId to) const {
  const auto list = links(from);
  const auto found =
      std::ranges::partition_point(list, [&](HalfEdge link) { return link.other < to; });
  return found != list.end() && found->other == to ? std::optional(*found) : std::nullopt;
}

bool MixedGraph::adjacent_to_all(VertexId vertex, std::span<const VertexId> sorted) const {
  const auto list = links(vertex);
  auto next = list.begin();
  for (const VertexId wanted : sorted) {
    if (wanted == vertex) continue;
    if (next != list.end() && next->other != wanted) {
      next = std::partition_point(next, list.end(),
                                  [&](HalfEdge link) { return link.other < wanted; });
    }
    if (next == list.end() || next->other != wanted) return false;
    ++next;
  }
  return true;
}

Lists<VertexId> MixedGraph::ends(EdgeMark wanted) const {
  return Lists<VertexId>::grouped(vertex_count(), [&](auto add) {
    for (VertexId vertex; vertex < vertex_count(); ++vertex) {
      for (const HalfEdge& link : links(vertex)) {
        if (mark(link) == wanted) add(vertex, link.other);
      }
    }
  });
}

void MixedGraph::direct(std::size_t edge, VertexId from) {
  if (edges_[edge].first != from) std::swap(edges_[edge].first, edges_[edge].second);
  is_directed_[edge] = true;
}

std::vector<Edge> MixedGraph::edges_where(bool is_directed) const {
  std::vector<Edge> found;
  for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
    if (is_directed_[edge] == is_directed) found.push_back(edges_[edge]);
  }
  return found;
}

void require_all_observed(const Structure& structure) {
  const Statements& said = structure.statements();
  const Names& names = said.vertices;
  if (!said.confounded.empty()) {
    throw InputError(fmt::format(
        "equivalence is decided only with every vertex observed, and '{0} <-> {1}' is a hidden "
        "cause; to treat the cause as observed, name it, as in '{0} <- u -> {1}'",
        names[said.confounded[0].first], names[said.confounded[0].second]));
  }
  if (!said.hidden.empty()) {
    throw InputError(
        fmt::format("equivalence is decided only with every vertex observed, and '{0}' is hidden; "
                    "to treat it as observed, remove 'hidden {0}'",
                    names[said.hidden[0]]));
  }
}

MixedGraph observed_shadow(const Structure& structure) {
  require_all_observed(structure);
  const Structure graph = structure.statements().hyperedges.empty() ? structure : shadow(structure);
  return {graph.names().size(), graph.statements().arrows, graph.statements().lines};
}

}  // namespace hyperdo
