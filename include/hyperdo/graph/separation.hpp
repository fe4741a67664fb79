#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"
#include "hyperdo/graph/structure.hpp"

/// Separation depends on the shadow alone, and is d-separation on a DAG. For a Structure, pass the
/// outline of `with_hidden_causes`.
///
/// Each function takes time linear in the hyperedges that touch the anterior set of its arguments,
/// and may be called from many threads. It throws InputError if a vertex is unknown, or is in two
/// of the sets.
namespace hyperdo {

using VertexSpan = std::span<const VertexId>;

/// The statement that `first` is independent of `second`, given `given`.
struct Independence {
  std::vector<VertexId> first;
  std::vector<VertexId> second;
  std::vector<VertexId> given = {};

  friend bool operator==(const Independence&, const Independence&) = default;
};

/// Whether `given` cuts `first` from `second` in the moral graph of the anterior set of all three.
bool separated(const Hypergraph& graph, VertexSpan first, VertexSpan second, VertexSpan given = {});

/// The other vertices that `given` does not separate from `sources`, in increasing order. Takes
/// time linear in the part of the graph that is reached.
std::vector<VertexId> connected_to(const Hypergraph& graph, VertexSpan sources,
                                   VertexSpan given = {});

/// How a route passes from one vertex to the next: `->`, `<-` or `--`.
enum class Link : std::uint8_t { kForward, kBackward, kLine };

/// A stretch of a route that is joined by lines, or a single vertex, with an arrow at each end.
struct Junction {
  /// Both arrows point into a collider, which is one vertex, and into a complex, which is several.
  enum class Kind : std::uint8_t { kChain, kFork, kCollider, kComplex };

  Kind kind;
  /// The positions in the route of its first and last vertex.
  std::size_t first;
  std::size_t last;
  /// For a collider or complex: a given vertex that is in it, or that it reaches along arrows and
  /// lines.
  std::optional<VertexId> opened_by = {};
};

/// A route on which only colliders and complexes hold given vertices, and all of those are opened.
/// In a DAG it is a path. Where there are lines it may have to visit a vertex again.
struct Route {
  std::vector<VertexId> vertices;
  /// `links[i]` leads from `vertices[i]` to `vertices[i + 1]`.
  std::vector<Link> links;
  std::vector<Junction> junctions;
};

/// A route from a vertex of `first` to one of `second`, or nothing if they are separated.
std::optional<Route> connecting_route(const Hypergraph& graph, VertexSpan first, VertexSpan second,
                                      VertexSpan given = {});

/// A separator, in increasing order, that holds all of `required` and none of `forbidden`, and of
/// which no proper subset does the same. It need not be the smallest. Nothing if there is none.
/// `forbidden` may overlap `first` and `second`.
std::optional<std::vector<VertexId>> minimal_separator(const Hypergraph& graph, VertexSpan first,
                                                       VertexSpan second, VertexSpan required = {},
                                                       VertexSpan forbidden = {});

/// The same, but with `<->` taken into account and every hidden vertex forbidden.
std::optional<std::vector<VertexId>> minimal_separator(const Structure& structure, VertexSpan first,
                                                       VertexSpan second, VertexSpan required = {},
                                                       VertexSpan forbidden = {});

}  // namespace hyperdo
