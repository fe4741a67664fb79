#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo {

using AnyAnswer = std::variant<Marginals, Joint, Explanation, RowMarginals>;

struct AnswerIntervals {
  double level = 0.95;
  std::size_t resamples = 0;
  /// The answer, with each number at one end of its interval.
  AnyAnswer lower = {};
  AnyAnswer upper = {};
};

/// `bootstrap_intervals` for the numbers of the engine's answer to these conditions and, in a
/// batch, rows, widened by their `open_shares`. An explanation keeps its states in every resample.
AnswerIntervals answer_intervals(const Engine& engine, const AnyAnswer& answer,
                                 const Conditions& conditions,
                                 const std::optional<EvidenceRows>& rows, double level,
                                 const QueryOptions& options = {});

/// A DataGap by names, so that it can be shown without the model.
struct NamedGap {
  /// The members without data.
  std::vector<std::string> variables;
  double probability = 0;
  /// Each parent or neighbour, and its state.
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

/// How far the data support an answer from a fitted model, and how precise a sampled one is.
struct Support {
  Gaps gaps = std::vector<NamedGap>();
  std::optional<AnswerIntervals> intervals = {};
  std::optional<Sampling> sampling = {};
};

}  // namespace hyperdo
