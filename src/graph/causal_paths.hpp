#pragma once

#include <vector>

#include "hyperdo/graph/adjustment.hpp"

/// What the adjustment and front-door criteria share.
namespace hyperdo {

/// Throws the InputErrors that adjustment.hpp promises.
void require_effect_sets(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                         VertexSpan set = {});

/// Flags for `starts`, and for what they reach along lines and along arrows in the direction
/// `along`, without entering a vertex of `barred`.
std::vector<bool> reached_avoiding(const Hypergraph& graph, VertexSpan starts, Link along,
                                   VertexSpan barred = {});

/// A graph without lines, less its arrows from `sources` to the vertices flagged in `into`.
Hypergraph without_arrows(const Hypergraph& graph, VertexSpan sources,
                          const std::vector<bool>& into);

/// The flagged vertices, less `except`, in increasing order.
std::vector<VertexId> flagged_except(std::vector<bool> flags, VertexSpan except = {});

}  // namespace hyperdo
