#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/data/rows.hpp"

namespace hyperdo {

/// The sufficient statistics of some measurements.
struct Moments {
  double weight = 0;
  std::vector<double> means;
  /// The weighted sums of products of deviations from the means, row-major over the columns twice.
  std::vector<double> scatter;
};

/// Over the rows that have a value in each of `columns`, which are measurements. `weights`, unless
/// empty, replace the rows' own. Accurate however far the means are from zero, and the same on any
/// number of threads.
Moments moments_of(const Rows& rows, std::span<const std::size_t> columns,
                   std::span<const double> weights = {});

}  // namespace hyperdo
