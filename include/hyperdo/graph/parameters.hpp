#pragma once

#include <cstddef>
#include <span>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

/// Both count a potential for each vertex in no head. They are exact up to 2^53, rounded above it,
/// and infinite past the range of a double.
struct ParameterCount {
  /// The numbers in all the potentials' tables.
  double entries = 0;
  /// The dimension of the family of distributions: each set of vertices that lies in a hyperedge
  /// and meets its head counts once, with the product of its members' states less one.
  double free = 0;
};

/// Hyperedges can overlap so that counting takes exponential time. It stops, with a LimitError,
/// once the overlaps of one component have listed this many vertices.
inline constexpr std::size_t kMaxOverlapSize = 50'000'000;

/// `state_counts` is by vertex, and each is at least one.
ParameterCount count_parameters(const Hypergraph& graph, std::span<const std::size_t> state_counts,
                                const Progress& progress = {});

/// The parameters that are left once `intervened` are fixed. A vertex without declared states
/// counts as binary, and so does the hidden cause of a confounded pair.
ParameterCount count_parameters(const Structure& structure,
                                std::span<const VertexId> intervened = {},
                                const Progress& progress = {});

}  // namespace hyperdo
