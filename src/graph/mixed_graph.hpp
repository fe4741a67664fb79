#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/lists.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

/// An edge as seen from one of its ends.
struct HalfEdge {
  VertexId other;
  std::uint32_t edge;
};

enum class EdgeMark : std::uint8_t { kAbsent, kOut, kIn, kUndirected };

/// A fixed skeleton whose edges can gain and lose directions: the working form of both chain
/// graphs and patterns. Edges are numbered as given, arrows first.
class MixedGraph {
 public:
  /// No pair may have two edges.
  MixedGraph(std::size_t vertex_count, std::span<const Edge> arrows,
             std::span<const Edge> undirected);

  std::size_t vertex_count() const { return links_.size(); }
  std::size_t edge_count() const { return edges_.size(); }
  Edge edge(std::size_t edge) const { return edges_[edge]; }
  bool is_directed(std::size_t edge) const { return is_directed_[edge]; }
  std::vector<Edge> arrows() const { return edges_where(true); }
  std::vector<Edge> undirected() const { return edges_where(false); }

  /// In increasing order of the other end.
  std::span<const HalfEdge> links(VertexId vertex) const { return links_[vertex]; }
  EdgeMark mark(const HalfEdge& link) const {
    if (!is_directed_[link.edge]) return EdgeMark::kUndirected;
    return edges_[link.edge].first == link.other ? EdgeMark::kIn : EdgeMark::kOut;
  }
  std::optional<HalfEdge> find(VertexId from, VertexId to) const;
  EdgeMark mark(VertexId from, VertexId to) const {
    const auto link = find(from, to);
    return link ? mark(*link) : EdgeMark::kAbsent;
  }
  bool adjacent(VertexId a, VertexId b) const { return mark(a, b) != EdgeMark::kAbsent; }
  /// Whether `vertex` is adjacent to each of `sorted` but itself.
  bool adjacent_to_all(VertexId vertex, std::span<const VertexId> sorted) const;
  /// For each vertex, the other ends of its links with this mark, in increasing order.
  Lists<VertexId> ends(EdgeMark wanted) const;

  void direct(std::size_t edge, VertexId from);
  void undirect(std::size_t edge) { is_directed_[edge] = false; }

 private:
  std::vector<Edge> edges_where(bool is_directed) const;

  std::vector<Edge> edges_;
  std::vector<bool> is_directed_;
  Lists<HalfEdge> links_;
};

/// Throws InputError if the structure has hidden vertices or confounded pairs, whose effect on
/// the other vertices no chain graph describes.
void require_all_observed(const Structure& structure);

/// The shadow of a structure that passes `require_all_observed`.
MixedGraph observed_shadow(const Structure& structure);

}  // namespace hyperdo
