#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "hyperdo/infer/sampled_mean.hpp"

/// Rows from a model, and answers that are estimated from them. Rows are exact and independent
/// wherever an elimination fits in the memory limit, and otherwise come from Gibbs sampling. The
/// same seed gives the same results at any number of threads and on any instruction set.
///
/// These functions throw as `Engine` does; NoAnswerError also if Gibbs chains do not mix; and
/// LimitError if no method is both right and affordable.
namespace hyperdo {

struct SampleOptions {
  std::uint64_t seed = 0;
  /// For estimates: sampling goes on until no standard error is larger.
  double precision = 0.005;
  /// Gibbs chains that have not mixed within this many sweeps fail.
  std::size_t most_sweeps = 50'000;
  QueryOptions query = {};
};

/// How rows were drawn.
struct SampleSummary {
  std::size_t rows = 0;
  /// How many variables came from Gibbs sampling. With none, the rows are exact and independent.
  std::size_t gibbs_variables = 0;
  /// The most sweeps before a chain's first row, and between its rows. The second is zero if
  /// no chain gives two rows.
  std::size_t burn_in = 0;
  std::size_t spacing = 0;
  /// The largest split R-hat, over those variables' states, in the run that chose these lengths.
  double r_hat = 1;

  bool is_exact() const { return gibbs_variables == 0; }
};

/// Some rows, as a column of states or values for each variable.
struct SampledRows {
  std::size_t size = 0;
  /// From one column to the next.
  std::size_t stride = 0;
  std::vector<std::uint16_t> states = {};
  /// Laid out likewise, if the model has measurements.
  std::vector<double> values = {};

  std::span<const std::uint16_t> column(std::size_t variable) const {
    return {states.data() + variable * stride, size};
  }
  std::span<const double> measurement(std::size_t variable) const {
    return {values.data() + variable * stride, size};
  }
  /// For codes of another width, which the variable's states must fit.
  void copy_column(std::size_t variable, std::int8_t* codes) const;
  void copy_column(std::size_t variable, std::int32_t* codes) const;
};

/// Passes `rows` rows to `take`, some at a time and on the calling thread, in bounded memory. Only
/// the columns of `targets` are to be read. A longer sample starts with the rows of a shorter one.
SampleSummary sample(const Model& model, std::span<const VertexId> targets, std::size_t rows,
                     const Conditions& conditions, const SampleOptions& options,
                     const std::function<void(const SampledRows&)>& take);

/// Estimates, and the rows that they rest on.
struct Sampling {
  std::vector<SampledMean> means;
  SampleSummary summary;
};

/// A Marginals or a Joint, without the evidence's probability. `sampling.means` is laid out like
/// its probabilities.
template <class Answer>
struct Sampled {
  Answer answer;
  Sampling sampling;
};

/// This and the next two take only models of categories.
Sampled<Marginals> sampled_marginals(const Model& model, std::span<const VertexId> targets,
                                     const Conditions& conditions = {},
                                     const SampleOptions& options = {});

/// Throws LimitError past 100,000 settings of the targets.
Sampled<Joint> sampled_joint(const Model& model, std::span<const VertexId> targets,
                             const Conditions& conditions = {}, const SampleOptions& options = {});

/// One mean: the expected number of `events` that occur.
Sampling sampled_count(const Model& model, std::span<const Setting> events,
                       const Conditions& conditions = {}, const SampleOptions& options = {});

/// For arm number `arm` of a comparison: a seed of its own, and a precision that gives the
/// difference of two arms that of `options`.
SampleOptions for_arm(SampleOptions options, std::size_t arm);

/// Of independent estimates. The diagnostics are the worse of the two, and a ratio's error is by
/// the delta method.
SampledMean difference_of(const SampledMean& first, const SampledMean& second);
SampledMean ratio_of(const SampledMean& first, const SampledMean& second);

/// The rows of both, with the larger of each other number.
SampleSummary pooled(const SampleSummary& first, const SampleSummary& second);

}  // namespace hyperdo
