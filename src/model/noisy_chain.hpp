#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Where `expanded` puts one noisy mechanism. Its first step draws the leak. Each further step has
/// the tail (the last step's head, a cause), and the final one's head is the effect.
struct NoisyChain {
  struct Step {
    HyperedgeId edge;
    VertexId head;
    /// The rows of the links that it reads.
    std::size_t first_row;
    std::size_t row_count;
  };

  std::vector<Step> steps;
  std::size_t width;
  bool last_is_off;

  /// The effect's state that is `level` places from off, and the other way round.
  std::size_t state_at(std::size_t level) const { return last_is_off ? width - 1 - level : level; }
  /// The table of one step for these links.
  std::vector<double> table(std::size_t step, std::span<const double> links) const;
};

/// One for each noisy hyperedge, in order.
std::vector<NoisyChain> noisy_chains(const Model& model);

}  // namespace hyperdo
