#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/learn/fit.hpp"
#include "learn/estimate.hpp"
#include "learn/expectation.hpp"
#include "learn/tally.hpp"

namespace hyperdo {

/// The whole model's fitted numbers.
struct Solution {
  std::vector<Estimate> estimates;
  std::size_t em_iterations = 0;
  bool em_converged = true;

  bool converged() const;
};

/// Every hyperedge's table.
Tables tables_of(const Design& design, std::span<const Estimate> estimates);

/// Fits one design to one tally. It refers to the design, and is safe to share between threads.
class Fitter {
 public:
  Fitter(const Design& design, const Tally& tally, const FitOptions& options,
         const Progress& progress);

  const Design& design() const { return design_; }
  double tolerance() const { return tolerance_; }
  /// The estimated time of one E-step; nothing if the rows are complete.
  std::optional<double> expectation_cycles() const;

  /// Each component's statistics: those of the complete rows, and the others' expected ones.
  std::vector<Statistics> statistics(std::span<const Estimate> estimates) const;
  /// Of all rows. No component may have a pseudo-likelihood.
  double log_likelihood(std::span<const Estimate> estimates) const;

  /// The nearest maximum of the posterior. `whitenings` has one for each component, or none.
  Solution solve(double prior, std::vector<Estimate> start, const Progress& progress,
                 std::span<const Whitening> whitenings = {}) const;

 private:
  const Design& design_;
  double tolerance_;
  /// An expected count below this is on its way to zero.
  double vanishing_ = 0;
  std::size_t max_iterations_;
  std::vector<Statistics> complete_;
  std::optional<EStep> expectation_;
};

/// Gives pseudo-likelihood to the components that need it, or that `estimator` asks it for.
void choose_methods(Design& design, const Tally& tally, Estimator estimator,
                    const Progress& progress);

}  // namespace hyperdo
