#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "learn/fitter.hpp"
#include "learn/gaussian_expectation.hpp"

namespace hyperdo::measured {

/// The tables' side of a fit in which measurements tell of missing categories.
struct TablesToFit {
  const Design& design;
  double prior;
  std::vector<Estimate> start;
};

struct MixedSolution {
  std::vector<Maximum> fits;
  /// At the last E-step.
  Expected expected = {};
  /// It has EM's iterations and convergence, and any estimates for `TablesToFit`.
  Solution tables = {};
};

/// Fits the Gaussian components to the rows, under any weights. It refers to its arguments, and is
/// safe to share between threads.
class MixedFitter {
 public:
  /// Adds the cells that complete rows to `data`. Throws InputError if two measurements that an
  /// edge joins are seldom seen together.
  MixedFitter(const Layout& layout, MixedData& data, const FitOptions& options);

  const Layout& layout() const { return layout_; }
  const MixedData& data() const { return data_; }
  const FitOptions& options() const { return options_; }
  bool is_complete() const { return incomplete_.empty(); }
  /// Whether some row lacks a category that acts on a measurement. Then the tables and the Gaussian
  /// components share one likelihood, and one E-step.
  bool lacks_categories() const;
  /// The estimated time of one E-step.
  double expectation_cycles() const;

  /// Of the complete rows. If `saturated` is given, it gets their saturated model's figures.
  Expected complete_sums(std::span<const double> weights,
                         std::optional<BatchSums::Saturated>* saturated = nullptr) const;
  /// `complete` and the other rows. The last two arguments count only if categories are lacking.
  Expected expected_sums(Expected complete, std::span<const double> weights,
                         std::span<const Maximum> fits, const Design* design,
                         std::span<const Estimate> estimates, const Progress& progress) const;
  /// `tables` must be there if categories are lacking.
  MixedSolution solve(const Expected& complete, std::span<const double> weights,
                      std::vector<Maximum> start, const std::optional<TablesToFit>& tables,
                      const Progress& progress) const;
  /// Of the measurements given the categories, on the scale of `Likelihood`.
  double log_likelihood(const Expected& complete, const MixedSolution& solution) const;

 private:
  /// Returns the largest change in a member's equation.
  double maximise_all(const Sums& sums, std::vector<Maximum>& fits, const Progress& progress) const;

  const Layout& layout_;
  const MixedData& data_;
  const FitOptions& options_;
  std::vector<Batch> complete_;
  std::vector<IncompleteRows> incomplete_;
};

}  // namespace hyperdo::measured
