#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/lists.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo {

/// One flag for each vertex of `graph`, set for `vertices`. Throws InputError for an unknown id.
std::vector<bool> flags_of(const Hypergraph& graph, std::span<const VertexId> vertices);

/// Moves the flagged vertices from the head to the end of the tail. The head may become empty.
Hyperedge redirect(const Hypergraph& graph, HyperedgeId edge, const std::vector<bool>& intervened);

/// The paper's redirection procedure (Theorem 4): every hyperedge is redirected, and those left
/// with no head are dropped.
Hypergraph intervene(const Hypergraph& graph, std::span<const VertexId> intervened);

/// Some chain components of a redirected hypergraph, in the ids of the original one.
struct Components {
  Lists<VertexId> members;
  Lists<HyperedgeId> hyperedges;

  std::size_t size() const { return members.size(); }
};

/// The components of `intervene(graph, ...)` that are anterior to `seeds`, leaving out the
/// intervened vertices. Parents come before children. The rest of the hypergraph is not visited.
Components anterior_components(const Hypergraph& graph, std::span<const VertexId> seeds,
                               const std::vector<bool>& intervened);

}  // namespace hyperdo
