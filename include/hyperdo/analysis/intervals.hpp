#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// Percentile bootstrap intervals, one for each number of an answer.
struct Intervals {
  double level = 0.95;
  std::size_t resamples = 0;
  std::vector<double> lower;
  std::vector<double> upper;
};

/// Some numbers that a model gives. It is called on several threads at once.
using Statistic = std::function<std::vector<double>(const Engine&, const QueryOptions&)>;

/// Evaluates the statistic on each resample of a fitted model. Throws InputError if there are too
/// few for this level, and NoAnswerError if some resample has no answer.
Intervals bootstrap_intervals(const Model& model, const Statistic& statistic, double level = 0.95,
                              const QueryOptions& options = {});

/// The parts of `bootstrap_intervals`, for a statistic that may be undefined in some resamples.
/// The first two throw InputError for a level that is not between 0 and 1.
double fewest_resamples(double level);
void require_resamples(std::size_t count, double level);
std::vector<std::vector<double>> resampled_values(const Model& model, const Statistic& statistic,
                                                  const QueryOptions& options = {});
/// `values` has no NaN.
std::pair<double, double> percentile_interval(std::vector<double> values, double level);

/// A component whose parents, or a member's neighbours, can take values for which the fit had no
/// data.
struct DataGap {
  /// A position in the record's components.
  std::size_t component = 0;
  /// The probability of such values under the query's conditions, and the likeliest of them.
  double probability = 0;
  std::vector<Setting> example;
  /// The members whose response to those values was not seen.
  std::vector<VertexId> variables = {};
};

/// Whether the model was fitted, and some query on it could have a gap.
bool may_have_gaps(const Model& model);

/// Where a query on a fitted model rests on the prior or on extrapolation rather than on data, with
/// probability 0.01 or more: each component's largest gap, and the largest first.
std::vector<DataGap> data_gaps(const Engine& engine, std::span<const VertexId> targets,
                               const Conditions& conditions, const QueryOptions& options = {});

/// For each set of targets, how much of its distribution the data leave open; for an empty set, of
/// the evidence's probability. Every resample repeats the prior there, so an interval for one of
/// those probabilities must be widened by this much on each side. Extrapolation from terms that the
/// data determine does not count.
std::vector<double> open_shares(const Engine& engine,
                                std::span<const std::vector<VertexId>> targets,
                                const Conditions& conditions, const QueryOptions& options = {});

}  // namespace hyperdo
