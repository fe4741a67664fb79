#pragma once

#include <span>
#include <vector>

#include "graph/mixed_graph.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/equivalence_class.hpp"

namespace hyperdo {

/// For each edge of a chain graph, whether it is an arrow of some minimal complex. Chain graphs
/// with one skeleton have the same complexes exactly when they have the same such arrows.
std::vector<bool> complex_arrows(const MixedGraph& graph, const Progress& progress);

/// A minimal complex that starts with `arrow`, which must be one of `complex_arrows`.
Complex complex_from(const MixedGraph& graph, Edge arrow);

/// `largest_chain_graph`, but these arrows stay. There may then be several graphs to which no line
/// can be added, and this is one.
Structure largest_chain_graph_keeping(const Structure& structure, std::span<const Edge> kept);

}  // namespace hyperdo
