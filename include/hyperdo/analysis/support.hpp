#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// One end of an interval for each number of a Marginals or a Joint, in the same layout.
struct Bound {
  std::vector<double> probabilities;
  LogEvidence log_evidence;
};

/// `answer` with the numbers of `bound`.
template <class Answer>
Answer at_bound(Answer answer, const Bound& bound) {
  answer.probabilities = bound.probabilities;
  answer.log_evidence = bound.log_evidence;
  return answer;
}

struct AnswerIntervals {
  double level = 0.95;
  std::size_t resamples = 0;
  Bound lower = {};
  Bound upper = {};
};

/// `bootstrap_intervals` for the numbers of an answer. Throws InputError for an explanation, whose
/// states can differ between resamples.
AnswerIntervals answer_intervals(const Model& model, Question question,
                                 std::span<const VertexId> targets, const Conditions& conditions,
                                 double level, const QueryOptions& options = {});

/// A DataGap by names, so that it can be shown without the model.
struct NamedGap {
  /// The component's members.
  std::vector<std::string> variables;
  double probability = 0;
  /// Each parent and its state.
  std::vector<std::pair<std::string, std::string>> example = {};
  /// In a batch, the row of evidence, counting from 0.
  std::optional<std::size_t> row = {};
};

/// Absent if looking for them would pass the memory limit.
using Gaps = std::optional<std::vector<NamedGap>>;

/// `data_gaps` for one query, or for each row of a batch.
Gaps named_gaps(const Engine& engine, std::span<const VertexId> targets,
                const Conditions& conditions, const std::optional<EvidenceRows>& rows,
                const QueryOptions& options = {});

/// How far the data support an answer from a fitted model.
struct Support {
  Gaps gaps = std::vector<NamedGap>();
  std::optional<AnswerIntervals> intervals = {};
};

}  // namespace hyperdo
