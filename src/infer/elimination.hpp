#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "hyperdo/core/lists.hpp"
#include "hyperdo/core/progress.hpp"

namespace hyperdo {

/// Tables to be multiplied, known only by their variables, which are numbered from zero.
struct Network {
  std::vector<std::uint32_t> sizes;
  /// The variables that stay in the result. All others are eliminated.
  std::vector<bool> kept;
  Lists<std::uint32_t> scopes;
};

/// Which variable a greedy search eliminates next. One that joins no new pair always comes first.
enum class Rule : std::uint8_t {
  kWeightedFill,  ///< Joins the fewest pairs of states.
  kFill,          ///< Joins the fewest pairs of variables.
  kSize,          ///< Makes the smallest clique.
  kSweep,         ///< As kFill, but next to what has gone, which suits grids and unrolled models.
};

struct Ordering {
  /// Incomplete if the search gave up.
  std::vector<std::uint32_t> variables;
  /// The entries of all cliques; infinite if the search gave up.
  double entries = 0;
  /// The search's own time, estimated from a count of its steps.
  double cycles = 0;
};

/// Eliminates greedily, and gives up once the cliques pass `most_entries`. Each variable's score is
/// multiplied by a random factor between 1 and 1 + `noise`.
Ordering greedy_ordering(const Network& network, Rule rule, double most_entries, double noise,
                         std::minstd_rand& random, Reporter& reporter);

/// Uniform on (0, 1), and the same with every standard library.
inline double uniform(std::minstd_rand& random) {
  return static_cast<double>(random()) / std::minstd_rand::modulus;
}

}  // namespace hyperdo
