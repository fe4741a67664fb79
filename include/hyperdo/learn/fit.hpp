#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/source.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/family.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// For components without a closed form. kAuto takes the exact likelihood where it is affordable.
enum class Estimator : std::uint8_t { kAuto, kExact, kPseudo };
/// "auto", "exact" or "pseudo". Throws InputError for any other name.
Estimator estimator_named(std::string_view name);

struct FitOptions {
  Family family = Family::kCategorical;
  /// The weight of the prior, in rows for each component. Zero is maximum likelihood.
  double prior = 1;
  /// The most variables in one interaction; two keeps only pairwise terms.
  std::optional<std::size_t> max_order = {};
  /// A column of counts.
  std::optional<std::string> weight = {};
  /// A column that names each row's intervened variables; see `intervened_in`.
  std::optional<std::string> intervened = {};
  Estimator estimator = Estimator::kAuto;

  /// EM stops when no expected count moves by more than `tolerance` times the number of rows.
  double tolerance = 1e-7;
  std::size_t max_iterations = 2000;
  /// Random starts of EM, if there are hidden variables.
  std::size_t restarts = 10;
  /// Resamples to fit as well, so that queries can come with intervals.
  std::size_t bootstrap = 0;
  std::uint64_t seed = 0;
  /// To share a bootstrap between machines. If set, it gets the distinct rows, with the variables'
  /// columns and any of interventions, and returns all resamples in order. It can have each range
  /// of them from a `fit` to those rows with `first_resample` set, and the result is the same.
  std::function<std::vector<Tables>(const Dataset& counts)> resample_elsewhere = {};
  std::size_t first_resample = 0;
  Progress progress = {};
};

/// Fits the structure's potentials to the data, one component at a time, and by EM if cells are
/// missing or variables hidden. The model has a FitRecord. Results do not depend on the threads.
Model fit(const Structure& structure, const DataSource& data, const FitOptions& options = {});

/// The variables that a cell of the intervention column names, in increasing order: one name, or
/// several between commas, semicolons, '+' or '|'. "none", in any case, names none unless it is a
/// variable. Throws InputError for any other word.
std::vector<VertexId> intervened_in(std::string_view cell, const Names& variables);

struct LikelihoodRatio {
  double statistic = 0;
  double df = 0;
  /// From the chi-squared distribution. The log stays finite where the p-value underflows.
  double p_value = 1;
  double log_p_value = 0;
  /// Whether the first model given is the one nested in the other.
  bool first_is_smaller = true;
};

/// Tests the smaller of two fitted models against the larger, by their maximum likelihoods. Throws
/// InputError unless they are nested and fitted to the same data, and NoAnswerError where the test
/// does not hold: with hidden variables or pseudo-likelihood, or before convergence.
LikelihoodRatio likelihood_ratio(const Model& first, const Model& second);

}  // namespace hyperdo
