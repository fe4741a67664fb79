#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Which of a noisy mechanism's links are fitted.
struct NoisyLayout {
  NoisyLayout(const Model& model, HyperedgeId edge);

  /// The effect's state that is `level` places from off, and the other way round.
  std::size_t state_at(std::size_t level) const { return last_is_off ? width - 1 - level : level; }
  std::size_t entry(std::size_t row, std::size_t level) const {
    return row * width + state_at(level);
  }

  std::size_t width;
  bool last_is_off;
  std::vector<double> uniform;
  /// Every row of the links but the causes' off states. The leak's is last.
  std::vector<std::size_t> free_rows;
};

/// For each noisy vertex, links over its parents in order, uniform but for each one's off state.
/// Throws InputError unless it is plain which states are off, and how an effect's are ordered.
std::map<VertexId, Noisy> uniform_links(const Structure& structure,
                                        const std::vector<Variable>& variables);

}  // namespace hyperdo
