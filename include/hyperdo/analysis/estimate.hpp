#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/source.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"

/// Effects straight from data, by the formula that identifies them. No model is fitted.
namespace hyperdo {

/// The data on a structure's observed vertices.
struct Sample {
  Structure structure;
  /// A variable for each vertex and no potentials, to look up and describe settings.
  Model labels;
  /// The distinct rows, with a column for each vertex. A hidden one's cells are all missing.
  Rows counts;
};

/// `weight` names a column of counts.
Sample read_sample(const Structure& structure, const DataSource& data,
                   const std::optional<std::string>& weight = {}, const Progress& progress = {});

struct EstimateOptions {
  /// Replicates of the Bayesian bootstrap (Rubin 1981), which reweights the rows and so never
  /// empties a stratum.
  std::size_t bootstrap = 1000;
  std::uint64_t seed = 0;
  Progress progress = {};
};

/// An outcome's expectation. Replicate i of every estimate weights the rows in the same way.
struct SampleMean {
  double value = 0;
  std::vector<double> replicates = {};
};

struct ArmEstimate {
  /// Under the arm's intervention.
  SampleMean intervened;
  /// Among the rows that merely show the arm's settings. Absent if there are none.
  std::optional<SampleMean> observed;
};

struct Estimates {
  std::vector<ArmEstimate> arms;
  /// The distinct formulas that were evaluated, as text.
  std::vector<std::string> formulas;
  /// Sums of weights. Only the columns that the formulas use count.
  double rows = 0;
  double incomplete_rows = 0;
  /// Sentences to show with the numbers, such as how missing cells were handled.
  std::vector<std::string> notes;
};

/// The outcome's expectation under each arm's settings, in the subgroup `given`. Missing cells are
/// shared out by EM. Throws NoAnswerError with the witness if an effect is not identified, and
/// with the stratum if a formula needs one that has no rows. Results do not depend on the threads.
Estimates estimate_arms(const Sample& sample, const Outcome& outcome,
                        std::span<const std::vector<Setting>> arms,
                        std::span<const Setting> given = {}, const EstimateOptions& options = {});

}  // namespace hyperdo
