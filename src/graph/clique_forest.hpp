#pragma once

#include <cstddef>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/lists.hpp"

namespace hyperdo {

/// The maximal cliques of a chordal graph, joined so that those with any one vertex are connected.
/// Parents come before their children.
struct CliqueForest {
  std::vector<std::size_t> sizes;
  /// A root is its own parent.
  std::vector<std::size_t> parents;
  /// What each clique shares with its parent, in increasing order.
  Lists<VertexId> separators;
};

/// By maximum cardinality search, in linear time. `neighbours` are in increasing order. Vertices
/// with none are left out.
CliqueForest clique_forest(const Lists<VertexId>& neighbours);

}  // namespace hyperdo
