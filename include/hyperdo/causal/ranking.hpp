#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo {

/// Where should one intervene?
struct RankQuestion {
  Outcome outcome;
  /// With none: every state of every variable, but for those that are observed, and the outcome's
  /// variable if it has only one. Variables that the conditions set are passed over. A
  /// measurement whose value is NaN stands for two candidates: one standard deviation below its
  /// mean under the conditions, and one above.
  std::vector<Setting> candidates = {};
  /// If present, a candidate is a Shift by this amount, instead of a setting.
  std::optional<double> shift = {};
  /// Whether a low outcome is the aim.
  bool lowest = false;
  /// What is done besides the candidate, and what is then seen.
  Conditions conditions = {};
};

/// Each state of each of `variables`, and each measurement with the value NaN.
std::vector<Setting> every_state(const Model& model, std::span<const VertexId> variables);

/// The question's conditions, with these candidates carried out too.
Conditions conditions_with(const RankQuestion& question, std::span<const Setting> candidates);

struct CandidateOutcome {
  Setting candidate;
  /// Absent if the candidate leaves no distribution, makes the evidence impossible, or is not
  /// identified; `reason` then says which.
  std::optional<double> expected = {};
  std::string reason = {};
  /// If it was sampled, the change from the baseline with its error.
  std::optional<SampledMean> sampled_change = {};
};

struct Ranking {
  /// The outcome's expectation under the conditions alone.
  double baseline = 0;
  std::vector<CandidateOutcome> rows;
  /// If it was sampled, the baseline with its error, and the rows of all candidates.
  std::optional<Sampling> sampling = {};

  std::optional<double> change(std::size_t row) const {
    const std::optional<double>& expected = rows[row].expected;
    return expected ? std::optional(*expected - baseline) : std::nullopt;
  }
};

/// Whether two expectations differ by rounding alone.
bool are_tied(double a, double b);

/// The outcome's exact expectation under each of the question's candidates, in their order, from a
/// few propagations. Here no candidates means none, and no value is NaN. Throws what
/// `Engine::marginals` throws for the conditions alone.
Ranking expected_outcomes(const Engine& engine, const RankQuestion& question,
                          const QueryOptions& options = {});

/// The same for distinct candidates, with the best first. Ties keep their order, and those without
/// a number come last.
Ranking rank(const Engine& engine, const RankQuestion& question, const QueryOptions& options = {});

/// `rank` by sampling each candidate in turn. One whose chains do not mix gets no number.
Ranking sampled_rank(const Model& model, const RankQuestion& question,
                     const SampleOptions& options = {});

struct BestSet {
  /// Candidates on distinct variables, in the model's order.
  std::vector<Setting> members;
  double baseline = 0;
  double expected = 0;
  /// If not, a better set may exist, though none that differs in only one member.
  bool is_exhaustive = false;
  /// How many rankings an exhaustive search takes.
  double rankings_needed = 0;
};

inline constexpr std::size_t kMostRankings = 2500;

/// The best `size` candidates to carry out together. The search is exhaustive if that takes at most
/// `max_rankings` rankings, one for each set of `size - 1`. Otherwise it adds members greedily,
/// and then swaps them while that helps. Throws NoAnswerError if no set that it tries has a number.
BestSet best_set(const Engine& engine, const RankQuestion& question, std::size_t size,
                 std::size_t max_rankings = kMostRankings, const QueryOptions& options = {});

}  // namespace hyperdo
