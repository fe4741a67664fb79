#pragma once

#include <span>
#include <vector>

#include "learn/likelihood.hpp"

namespace hyperdo {

/// One component's fitted numbers.
struct Estimate {
  /// One for each of the component's edges.
  Tables tables;
  /// The coefficients of its terms; empty with a closed form.
  std::vector<double> parameters = {};
  bool converged = true;
  /// Whether the parameters were still running off as the likelihood levelled out.
  bool diverges = false;
};

/// The estimate with these coefficients.
Estimate estimate_at(const FittedComponent& component, std::vector<double> parameters);
/// The uniform distribution.
Estimate uniform_estimate(const FittedComponent& component);

/// The log potentials. A closed form's may be minus infinity.
Tables logs_of(Tables tables);

/// The prior of a closed form is `prior` rows spread evenly over its table: the count for each
/// cell. Otherwise the coefficients are normal, with `prior` times the terms' precisions.
inline double pseudo_count(double prior, const std::vector<double>& table) {
  return prior / static_cast<double>(table.size());
}

/// The log posterior at these coefficients, and its gradient.
double log_posterior(const FittedComponent& component, const Objective& objective, double prior,
                     std::span<const double> parameters, std::span<double> gradient);

/// Directions in the parameters along which the log posterior has unit curvature.
using Whitening = std::vector<std::vector<double>>;

struct Shortcuts {
  /// From a fit to like data; with it, few steps are needed.
  std::span<const std::vector<double>> whitening = {};
  /// A slope, in rows, that is small enough.
  double slack = 0;
};

/// Maximises the posterior.
Estimate maximise(const FittedComponent& component, const Statistics& statistics, double prior,
                  const Estimate& start, const Shortcuts& shortcuts, const Progress& progress);

}  // namespace hyperdo
