#pragma once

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

}  // namespace hyperdo
