#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/gaussian_saddle.hpp"
#include "infer/gaussian_system.hpp"

namespace hyperdo {

/// Conditioning on some measurements, whatever their values, by kriging. Their covariance is
/// formed and factorised if they are few, and otherwise inverted by a SaddleSolver.
class GaussianEvidence {
 public:
  /// Only plans. `system` has the seeds `seen`.
  GaussianEvidence(std::shared_ptr<const GaussianSystem> system, std::span<const VertexId> seen,
                   double most_bytes);
  /// Beside the system's own.
  Cost cost() const;
  /// Needed once, after the system's. Throws LimitError past the limit of memory or precision.
  void factorise(const QueryOptions& options);

  const GaussianSystem& system() const { return *system_; }
  /// The seen variables, less those `determined`: they have no noise, and follow from the others.
  std::span<const VertexId> informative() const { return informative_; }
  std::span<const VertexId> determined() const { return determined_; }
  /// The log density of the informative ones at their means.
  double log_peak() const;

  /// The rest take any system with the same set and seen variables, and all of the latter's rows.
  /// Turns columns of means, or of draws, into the same given that the informative variables equal
  /// the columns of `seen`. Returns their first misfit, times the inverse of their covariance.
  Panel condition(const GaussianSystem& system, Panel& panel, const Panel& seen) const;
  /// `GaussianSystem::backward`, given the evidence.
  Panel backward(const GaussianSystem& system, Panel& panel) const;

 private:
  Cost dense_cost(std::size_t sparse_count) const;
  /// Factorises, and returns the relative error of a solve.
  double attempt(const QueryOptions& options);
  void plan_dense(const QueryOptions& options);
  double probed_error() const;
  /// Multiply rows for the informative variables by their covariance, or by its inverse.
  Panel covariances_with(const Panel& weights) const;
  void solve(Panel& panel) const;
  Panel gathered(const GaussianSystem& system, const Panel& panel) const;
  Panel scattered(const GaussianSystem& system, const Panel& panel) const;

  std::shared_ptr<const GaussianSystem> system_;
  /// Those with noise come first.
  std::vector<VertexId> informative_;
  std::size_t noisy_count_ = 0;
  std::vector<VertexId> determined_;
  /// It takes those with noise, if there is one, and `dense_` the rest given them.
  std::unique_ptr<const SaddleSolver> saddle_;
  std::unique_ptr<const SparseFactor> dense_;
  std::vector<double> dense_variances_;
  /// The regression of the rest on the saddle's variables: a row for each of the latter.
  Panel regression_;
  double log_determinant_ = 0;
  /// Each one removes what rounding left of the one before.
  int passes_ = 1;
};

}  // namespace hyperdo
