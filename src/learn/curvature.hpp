#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "learn/estimate.hpp"

namespace hyperdo {

/// The observed information at a maximum, by its eigenvectors.
struct Curvature {
  /// The covariance is the sum of these vectors' outer products.
  Whitening whitening;
  /// Unit vectors along which the data say next to nothing.
  std::vector<std::vector<double>> flat;
};

/// Sets the gradient of a log posterior.
using Score = std::function<void(std::span<const double> parameters, std::span<double> gradient)>;

/// By central differences of the score, which is a sum over `rows` rows. Given the `precisions` of
/// a normal prior in the score, a direction is also flat if only that prior curves it. `slope` is
/// how far the score may be from zero, which bends a flat direction by about as much.
Curvature curvature_at(const Score& score, std::vector<double> parameters, double rows,
                       std::span<const double> precisions, const Progress& progress,
                       double slope = 0);

}  // namespace hyperdo
