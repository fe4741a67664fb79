#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "infer/piece.hpp"
#include "table/draws.hpp"

namespace hyperdo {

/// One variable's distribution given some that are drawn before it, as `draw_column` takes it.
struct DrawStep {
  VertexId variable;
  std::size_t state_count = 0;
  std::vector<DrawAxis> axes = {};
  std::vector<std::int32_t> thresholds = {};
};

/// What summing out a piece's members leaves, over the model's variables.
struct Eliminated {
  /// In the order in which to draw them, which is that of the elimination backwards.
  std::vector<DrawStep> steps;
  /// Tables over the parents, whose product is the normaliser.
  std::vector<LogTable> normaliser;
  /// Of all cliques.
  double entries = 0;
};

/// At most, for each entry of a clique: a threshold, or its share of a message.
inline constexpr double kBytesPerCliqueEntry = 8;

/// Nothing, and no large allocation, if no order is found whose cliques have at most
/// `most_entries` in all.
std::optional<Eliminated> eliminate_members(const Piece& piece, double most_entries,
                                            const Progress& progress);

}  // namespace hyperdo
