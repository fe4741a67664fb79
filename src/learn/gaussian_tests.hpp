#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>

#include "hyperdo/learn/independence.hpp"
#include "learn/gaussian_products.hpp"

namespace hyperdo {

/// The columns sorted by kind, in the same order.
RegressionColumns regression_on(const Rows& rows, std::span<const std::size_t> columns);

/// Tests of independence that involve a measurement. Two measurements take Fisher's z, and a
/// measurement and a category the F test of an analysis of covariance; given categories are strata.
/// Two categories are never told apart given a measurement. Safe to share between threads.
class MeasurementTests {
 public:
  /// `rows` must outlive it, and have positive weights. If there are several regimes, its last
  /// column holds them.
  MeasurementTests(const Rows& rows, std::size_t regime_count);

  /// An intervention changes slopes and variances, so each regime is tested alone. Their p-values
  /// are combined by Fisher's method.
  IndependenceTest test(std::size_t first, std::size_t second, std::span<const std::size_t> given,
                        std::span<const std::size_t> regimes) const;

  /// Whether a measurement has the same regression on `given`, and the same variance about it, in
  /// all of these regimes.
  IndependenceTest test_change(std::size_t measurement, std::span<const std::size_t> given,
                               std::span<const std::size_t> regimes) const;

 private:
  Scatter scatter(std::size_t regime, const RegressionColumns& columns) const;

  const Rows& rows_;
  /// By regime, if there are several.
  std::deque<Rows> parts_;
  /// By regime, unless they would take more memory than its rows.
  std::deque<std::optional<Products>> products_;
};

}  // namespace hyperdo
