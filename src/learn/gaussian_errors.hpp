#pragma once

#include <vector>

#include "learn/gaussian_fitter.hpp"

namespace hyperdo::measured {

/// The sampling errors of a component's free entries, each of which has a row in both matrices.
struct Errors {
  /// Times its transpose, their covariance. Empty if that was too costly.
  Matrix root = {};
  /// Each column is a direction along which the data say next to nothing.
  Matrix flat = {};
};

struct MixedErrors {
  std::vector<Errors> components;
  /// With `tables`, the variances of each categorical component's terms; none if too costly.
  Tables of_tables = {};
};

/// From the observed information. `tables` is for a fit that lacks categories.
MixedErrors errors_of(const MixedFitter& fitter, const Expected& complete,
                      const MixedSolution& solution, const Design* tables);

}  // namespace hyperdo::measured
