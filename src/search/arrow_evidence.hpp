#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "search/skeleton.hpp"

namespace hyperdo::search {

/// Arrows that a test asks for, which stand or fall together.
struct ArrowClaim {
  std::vector<Edge> arrows;
  /// How far its log p-value lies below the level.
  double strength = 0;
  /// If an intervention showed it. Other arrows stay only as part of a collider or complex.
  bool is_experimental = false;
};

/// The strongest first. Each rests on a dependence that was found, never on the lack of one.
std::vector<ArrowClaim> claim_arrows(const SeparatorSearch& search, const Skeleton& skeleton);

/// How strongly the tests deny that `middle` is a collider between two vertices that are apart.
double evidence_against_collider(const SeparatorSearch& search, const Skeleton& skeleton, Edge ends,
                                 VertexId middle);

}  // namespace hyperdo::search
