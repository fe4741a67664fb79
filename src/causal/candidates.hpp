#pragma once

#include <optional>
#include <vector>

#include "hyperdo/causal/ranking.hpp"

namespace hyperdo {

/// The question with its candidates listed, each once. Throws InputError if there are none.
RankQuestion with_checked_candidates(const Engine& engine, RankQuestion question,
                                     const QueryOptions& options);

/// Flags the variables that are anterior to the outcome or the evidence. No other can change it.
std::vector<bool> can_move_outcome(const Model& model, const RankQuestion& question);

/// Whether the first expectation serves the question's aim better, by more than rounding.
bool is_better(const RankQuestion& question, double a, double b);

/// One candidate's outcome, from a query of its own.
CandidateOutcome queried_outcome(const Engine& engine, const RankQuestion& question,
                                 const Setting& candidate, const QueryOptions& options);

/// An entry for each candidate, which is empty if it needs a query of its own.
using QuickOutcomes = std::vector<std::optional<CandidateOutcome>>;

/// For a model with measurements, whose outcome under the conditions alone is `baseline`.
QuickOutcomes gaussian_outcomes(const Model& model, const RankQuestion& question, double baseline,
                                const QueryOptions& options);

}  // namespace hyperdo
