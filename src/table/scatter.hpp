#pragma once

#include <cstddef>
#include <span>

namespace hyperdo {

/// Some rows of columns of numbers, in which NaN marks a missing cell.
struct ScatterRows {
  std::span<const double* const> columns;
  /// Null if each row has weight 1.
  const double* weights;
  /// For each column a typical value, from which its mean is measured.
  const double* origins;
  std::size_t begin;
  std::size_t end;
};

/// Over the complete rows: sets the weighted `means`, adds the weighted products of deviations from
/// them to the lower triangle of `scatter`, and returns the weight. Both must start as zeros. It
/// reads each cell once.
double scatter_of(const ScatterRows& rows, double* means, double* scatter);

}  // namespace hyperdo
