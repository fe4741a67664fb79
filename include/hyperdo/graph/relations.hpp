#pragma once

#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"

/// The relatives of a set of vertices are those of its members, less the set itself; only the
/// closure and the anterior set include it. Results are in increasing order, and take linear time.
/// All but `co_tails` depend on the shadow alone, so a structure's outline will do.
namespace hyperdo {

std::vector<VertexId> parents(const Hypergraph& graph, std::span<const VertexId> set);
std::vector<VertexId> children(const Hypergraph& graph, std::span<const VertexId> set);
/// The co-heads: vertices that share a head with a member.
std::vector<VertexId> neighbours(const Hypergraph& graph, std::span<const VertexId> set);
/// Vertices that share a tail with a member.
std::vector<VertexId> co_tails(const Hypergraph& graph, std::span<const VertexId> set);
/// The parents and neighbours.
std::vector<VertexId> boundary(const Hypergraph& graph, std::span<const VertexId> set);
/// The set and its boundary.
std::vector<VertexId> closure(const Hypergraph& graph, std::span<const VertexId> set);

/// The set, and every vertex that reaches it along arrows and lines.
std::vector<VertexId> anterior(const Hypergraph& graph, std::span<const VertexId> set);
/// Vertices that reach a member along arrows and lines, and that it cannot reach.
std::vector<VertexId> ancestors(const Hypergraph& graph, std::span<const VertexId> set);
/// Vertices that a member reaches along arrows and lines, and that cannot reach it.
std::vector<VertexId> descendants(const Hypergraph& graph, std::span<const VertexId> set);
std::vector<VertexId> non_descendants(const Hypergraph& graph, std::span<const VertexId> set);

/// The neighbours in the moral graph: the boundary, the children, and the parents of the children's
/// components. Given these, the set is independent of all other vertices.
std::vector<VertexId> markov_blanket(const Hypergraph& graph, std::span<const VertexId> set);

}  // namespace hyperdo
