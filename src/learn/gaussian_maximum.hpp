#pragma once

#include <span>
#include <vector>

#include "learn/gaussian_equations.hpp"

namespace hyperdo::measured {

/// One component's fitted numbers.
struct Maximum {
  Matrix numbers;
  /// Those that the rows determine.
  std::vector<Entry> entries = {};
  bool converged = true;
};

/// Members that are independent, each with its column's mean and variance.
Maximum independent_members(const Component& component);

/// Maximises the likelihood. A contrast that the rows leave open keeps its effect in `start`.
/// Throws as `equations_of` does, or InputError if interventions leave no one maximum.
Maximum maximise(const MixedData& data, const Component& component, std::span<const Arm> arms,
                 const Maximum& start, const Progress& progress);

}  // namespace hyperdo::measured
