#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "hyperdo/data/rows.hpp"

namespace hyperdo {

/// A measurement with less than this share of its variation unexplained is a function of others.
inline constexpr double kLeastUnexplained = 1e-11;

/// The columns of a regression. Rows that lack one of them are left out.
struct RegressionColumns {
  std::vector<std::size_t> measurements;
  /// Each setting of these is a stratum, with its own means.
  std::vector<std::size_t> categories = {};
  /// Codes in the last column, that of regimes, whose rows are left out. In increasing order.
  std::vector<std::size_t> skipped = {};
  /// Further columns that a row must have.
  std::vector<std::size_t> present = {};
};

/// Weighted sums of products of deviations from the strata's means.
struct Scatter {
  std::size_t size() const { return floors.size(); }
  /// Only the upper triangle is kept.
  double& at(std::size_t i, std::size_t j) { return products[i * size() + j]; }
  double at(std::size_t i, std::size_t j) const { return products[i * size() + j]; }
  bool varies(std::size_t i) const { return at(i, i) > floors[i]; }

  /// Replaces each measurement by its residual on those before it, among the first `count`. Returns
  /// how many of those still vary; the others are passed over.
  std::size_t regress_out(std::size_t count);
  /// After `regress_out(target)` or more, the target's coefficients on the measurements before it.
  std::vector<double> slopes(std::size_t target) const;

  double weight = 0;
  std::size_t rows = 0;
  std::size_t strata = 0;
  std::vector<double> products = {};
  /// For each measurement, the sum of squares that rounding could leave of nothing.
  std::vector<double> floors = {};
};

/// The floor for a measurement with this sum of squares about this mean.
double rounding_floor(double squares, double mean, double weight);

/// The rows that count, grouped into the strata that have any.
struct RowStrata {
  static constexpr std::uint32_t kLeftOut = std::numeric_limits<std::uint32_t>::max();

  RowStrata(const Rows& rows, const RegressionColumns& columns);

  std::vector<std::uint32_t> of_row;
  std::vector<double> weights;
  std::size_t kept = 0;
};

/// From a pass over the rows, whose weights must be positive.
Scatter scatter_within(const Rows& rows, const RegressionColumns& columns);

}  // namespace hyperdo
