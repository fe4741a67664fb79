// Every single intervention from one set of derivatives. docs/ranking.md has the method.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "causal/candidates.hpp"
#include "hyperdo/causal/effect.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/existence.hpp"
#include "infer/guard.hpp"
#include "infer/noisy_evidence.hpp"
#include "infer/sensitivity.hpp"

namespace hyperdo {
namespace {

Wide wide_exp(double amount) {
  const double bits = amount / std::numbers::ln2;
  return Wide(std::exp2(bits - std::floor(bits)), static_cast<std::int64_t>(std::floor(bits)));
}

Wide wide_total(std::span<const Wide> terms) {
  return std::accumulate(terms.begin(), terms.end(), Wide());
}

/// For each state, the sum of the terms with that state's multiplied by `factor`. Nothing is
/// subtracted, so nothing cancels.
std::vector<Wide> tilted_sums(std::span<const Wide> terms, Wide factor) {
  std::vector<Wide> sums(terms.size());
  std::exclusive_scan(terms.begin(), terms.end(), sums.begin(), Wide());
  Wide later;
  for (std::size_t i = terms.size(); i-- > 0; later = later + terms[i]) {
    sums[i] = sums[i] + factor * terms[i] + later;
  }
  return sums;
}

/// Each of these adds one setting of the parents to `sums`, which has an entry for each state.
/// `terms` is the row's weight or its score.
void add_settings(const Sensitivity& row, std::span<const Wide> terms, std::vector<Wide>& sums) {
  sums.resize(terms.size());
  const Wide whole = row.is_alone ? Wide() : wide_total(row.conditional);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].is_zero()) continue;
    sums[i] = sums[i] + (row.is_alone ? terms[i] : terms[i] * whole / row.conditional[i]);
  }
}

void add_shifts(const Sensitivity& row, std::vector<Wide> terms, Wide factor,
                std::vector<Wide>& sums) {
  sums.resize(terms.size());
  const Wide whole = wide_total(row.conditional);
  if (whole.is_zero()) return;
  if (row.is_alone)
    std::ranges::transform(terms, row.conditional, terms.begin(), std::multiplies());
  const std::vector<Wide> tilted = tilted_sums(terms, factor);
  const std::vector<Wide> normalisers = tilted_sums(row.conditional, factor);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    sums[i] = sums[i] + tilted[i] * whole / normalisers[i];
  }
}

/// What one propagation says about all single interventions.
class Propagation {
 public:
  /// The model has the conditions' shifts and policy built in. Throws LimitError if it does not
  /// fit.
  Propagation(const Model& acted_on, const RankQuestion& question, const QueryOptions& options) {
    const Model model = expanded(acted_on);
    is_free_.resize(model.variable_count());
    variables_.resize(model.variable_count());
    for (const auto& [variable, state, value] : question.candidates) {
      // A noisy effect's distribution given its causes is in no one table, so it cannot be tilted.
      is_free_[variable] =
          model.state_count(variable) > 1 && !(question.shift && noisy_edge(acted_on, variable));
    }
    const Conditions& conditions = question.conditions;
    for (const auto* fixed : {&conditions.intervention, &conditions.given}) {
      for (const Setting& setting : *fixed) is_free_[setting.variable] = false;
    }
    if (!question.shift) find_new_states(model, conditions.intervention, options);
    const Wide factor = wide_exp(question.shift.value_or(0));
    const auto add = [&](const Sensitivity& row, const std::vector<Wide>& terms, auto& sums) {
      if (terms.empty()) return;
      question.shift ? add_shifts(row, terms, factor, sums) : add_settings(row, terms, sums);
    };
    Request request = make_request(model, Goal::kMarginals, {}, conditions);
    NoisyEvidence(acted_on).complete(request);
    read_sensitivities(model, question.outcome, is_free_, std::move(request), options,
                       [&](const Sensitivity& row) {
                         add(row, row.weight, variables_[row.variable].weight);
                         add(row, row.score, variables_[row.variable].score);
                       });
  }

  /// Nothing if the candidate needs a query of its own.
  std::optional<CandidateOutcome> outcome(const Setting& candidate, double baseline) const {
    const auto& [weight, score, is_new] = variables_[candidate.variable];
    const StateId state = candidate.state;
    if (!is_free_[candidate.variable] || (!is_new.empty() && is_new[state])) return std::nullopt;
    if (score.empty()) return CandidateOutcome{candidate, baseline};
    if (!weight.empty() && weight[state].is_zero()) {
      return CandidateOutcome{candidate, {}, "impossible evidence: it has probability zero then"};
    }
    const Wide expected = weight.empty() ? score[state] : score[state] / weight[state];
    const double least = expected.is_zero() ? 0 : std::numeric_limits<double>::denorm_min();
    return CandidateOutcome{candidate, std::max(least, static_cast<double>(expected))};
  }

 private:
  /// Each list is by state, or empty.
  struct Sums {
    std::vector<Wide> weight;
    std::vector<Wide> score;
    std::vector<bool> is_new;
  };

  /// Marks the states that some parents rule out, where that matters: inside a component nothing
  /// says what they lead to, and above a normaliser that can vanish they may leave no distribution.
  void find_new_states(const Model& model, const std::vector<Setting>& intervention,
                       const QueryOptions& options) {
    const Hypergraph& graph = model.graph();
    std::vector<VertexId> seeds;
    for (const ComponentId suspect : suspect_components(model)) {
      seeds.insert(seeds.end(), graph.members(suspect).begin(), graph.members(suspect).end());
    }
    if (seeds.empty()) return;
    std::vector<bool> is_set(model.variable_count());
    for (const Setting& setting : intervention) is_set[setting.variable] = true;
    const Components above = anterior_components(graph, seeds, is_set);
    std::vector<VertexId> doubtful;
    for (std::size_t i = 0; i < above.size(); ++i) {
      const auto has_zeros = [&](HyperedgeId edge) { return model.zero_count(edge) > 0; };
      if (std::ranges::none_of(above.hyperedges[i], has_zeros)) continue;
      std::ranges::copy_if(above.members[i], std::back_inserter(doubtful),
                           [&](VertexId member) { return is_free_[member]; });
    }
    read_conditionals(model, doubtful, intervention, options, [&](const Sensitivity& row) {
      if (wide_total(row.conditional).is_zero()) return;
      std::vector<bool>& is_new = variables_[row.variable].is_new;
      is_new.resize(row.conditional.size());
      for (std::size_t i = 0; i < is_new.size(); ++i) {
        if (row.conditional[i].is_zero()) is_new[i] = true;
      }
    });
  }

  std::vector<bool> is_free_;
  std::vector<Sums> variables_;
};

/// Nothing if it is past the memory limit, which a query for each candidate may not be.
std::optional<Propagation> propagation_for(const Model& model, const RankQuestion& question,
                                           const QueryOptions& options) {
  try {
    if (!changes_mechanisms(question.conditions)) return Propagation(model, question, options);
    return Propagation(intervened_model(model, question.conditions), question, options);
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

QuickOutcomes quick_outcomes(const Model& model, const RankQuestion& question, double baseline,
                             const QueryOptions& options) {
  if (model.has_measurements()) return gaussian_outcomes(model, question, baseline, options);
  QuickOutcomes rows(question.candidates.size());
  if (const std::optional<Propagation> propagation = propagation_for(model, question, options)) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = propagation->outcome(question.candidates[i], baseline);
  }
  return rows;
}

/// Takes the number away if the data behind the model do not determine it.
CandidateOutcome guarded(const Model& model, const RankQuestion& question, CandidateOutcome row) {
  try {
    guard_query(model, outcome_variables(question.outcome),
                conditions_with(question, {&row.candidate, 1}), /*is_joint=*/false);
    return row;
  } catch (const NoAnswerError& error) {
    return {row.candidate, {}, error.what()};
  }
}

}  // namespace

CandidateOutcome queried_outcome(const Engine& engine, const RankQuestion& question,
                                 const Setting& candidate, const QueryOptions& options) {
  try {
    const Conditions conditions = conditions_with(question, {&candidate, 1});
    return {candidate, expectation(engine, question.outcome, conditions, options).mean};
  } catch (const NoAnswerError& error) {
    return {candidate, {}, error.what()};
  }
}

Ranking expected_outcomes(const Engine& engine, const RankQuestion& question,
                          const QueryOptions& options) {
  const Model& model = engine.model();
  for (const Setting& candidate : question.candidates) require_known(model, candidate);
  const bool has_categories =
      !categories_among(model, outcome_variables(question.candidates)).empty();
  const double largest = has_categories ? kLargestShift : std::numeric_limits<double>::max();
  if (question.shift && !(std::abs(*question.shift) <= largest)) {
    throw InputError(fmt::format("the candidates' shift is {0}; give a number between -{1} and {1}",
                                 *question.shift, largest));
  }
  Ranking found{expectation(engine, question.outcome, question.conditions, options).mean, {}};
  QuickOutcomes quick = quick_outcomes(model, question, found.baseline, options);
  const bool needs_guard = is_guarded(model);
  const double most = outcome_limits(model, question.outcome).second;

  Reporter reporter(options.progress, "ranking");
  found.rows.reserve(question.candidates.size());
  for (const Setting& candidate : question.candidates) {
    std::optional<CandidateOutcome>& row = quick[found.rows.size()];
    if (!row || needs_guard) {
      reporter.report(static_cast<double>(found.rows.size()) /
                      static_cast<double>(question.candidates.size()));
      row = row ? guarded(model, question, *row)
                : queried_outcome(engine, question, candidate, options);
    }
    if (std::optional<double>& expected = row->expected; expected) {
      expected = are_tied(*expected, found.baseline) ? found.baseline : std::min(*expected, most);
    }
    found.rows.push_back(std::move(*row));
  }
  return found;
}

}  // namespace hyperdo
