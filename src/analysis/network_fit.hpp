#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/network_layout.hpp"

namespace hyperdo::networks {

struct Estimates {
  /// Where a parameter is undetermined, one of the values that fit best.
  std::vector<double> values = {};
  std::vector<bool> is_determined = {};
  /// How many cells of modelled variables there were to explain, and how many missing cells spared.
  std::size_t cells = 0;
  std::size_t complete_cells = 0;
};

/// Maximises the product of each cell's probability given the rest of its stage and its parents,
/// over the parameters that are not given. A cell that needs a missing one is left out. `start`,
/// unless empty, is where the search begins.
Estimates estimate_parameters(const Layout& layout, std::span<const Code> cells, bool uses_coding,
                              std::span<const double> start, const Progress& progress);

}  // namespace hyperdo::networks
