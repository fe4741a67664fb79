#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/analysis/support.hpp"
#include "hyperdo/causal/effect.hpp"
#include "hyperdo/graph/pattern_text.hpp"
#include "hyperdo/learn/fit.hpp"

/// An effect with all that a reader needs beside it: intervals, the mere association, and caveats.
namespace hyperdo {

struct EffectOptions {
  /// The level of the intervals. By default it is 0.95, and too few resamples are no error.
  /// A distribution, which is slow to resample, has intervals only if this is given.
  std::optional<double> level = {};
  bool skips_intervals = false;
  /// Whether to give the score's whole distribution in each arm.
  bool distribution = false;
  QueryOptions query = {};
  /// If present, the effect is estimated by sampling, under `query`. It then has no intervals, no
  /// association and no distribution, and takes no pattern.
  std::optional<SampleOptions> sampling = {};
};

struct ContrastRange {
  Contrast lower;
  Contrast upper;
};

struct MeasuredContrast {
  Contrast value;
  /// Percentile bootstrap intervals; NaN for a measure that some resample leaves undefined.
  std::optional<ContrastRange> interval = {};
};

struct PossibleEffect {
  /// In a pattern, how the undecided edges at the treated variables are directed.
  std::vector<Edge> orientation;
  MeasuredContrast contrast;
  /// Of the treated arm and of the baseline, if asked for.
  std::array<std::vector<double>, 2> distributions = {};
  /// For each of their probabilities; empty if there are none.
  std::array<Intervals, 2> distribution_intervals = {};
};

struct EffectReport {
  /// For the names of variables and states.
  Model labels;
  Experiment experiment;
  /// One, unless a pattern leaves edges at the treated variables undecided.
  std::vector<PossibleEffect> effects = {};
  /// Whether they all agree.
  bool is_determined = true;
  std::optional<MeasuredContrast> observed = {};
  double level = 0.95;
  /// Zero if there are no intervals.
  std::size_t resamples = 0;
  /// Whether the resamples reweight the rows, as those of a formula do.
  bool is_bayesian_bootstrap = false;
  Gaps gaps = std::vector<NamedGap>();
  /// With hidden causes, the formulas that were evaluated on the data.
  std::vector<std::string> formulas = {};
  std::vector<std::string> notes = {};
  /// If the effect was sampled, a mean for each of its measures.
  std::optional<Sampling> sampling = {};

  /// The least and the greatest of each measure among the effects.
  ContrastRange range() const;
};

/// A model that was fitted to a pattern gives the range over its DAGs.
EffectReport report_effect(const Engine& engine, const Experiment& experiment,
                           const EffectOptions& options = {});

/// The effects that the model's distribution has in the DAGs of a pattern on the same variables.
EffectReport report_effect(const Engine& engine, const Pattern& pattern,
                           const Experiment& experiment, const EffectOptions& options = {});

/// A table that was read for a structure or a pattern, so that its states are known.
struct Study {
  StructureOrPattern graph;
  /// A variable for each vertex, for the names in an Experiment. It has only measurements' means.
  Model labels;
  /// The distinct rows, and how to fit them.
  Dataset counts;
  FitOptions fit;
};

Study read_study(StructureOrPattern graph, const DataSource& data, FitOptions options = {});

/// Fits the structure, or a DAG for each of a pattern's local orientations. With hidden causes it
/// evaluates the formula that identifies the effect, and throws NoAnswerError if there is none.
/// With measurements it then adjusts by regression, as it does if one acts on a category.
EffectReport report_effect(const Study& study, const Experiment& experiment,
                           const EffectOptions& options = {});

/// The pattern of the DAGs that are Markov equivalent to the structure. Throws NoAnswerError if
/// there are none.
Pattern required_cpdag(const Structure& structure, const Progress& progress = {});

}  // namespace hyperdo
