#include "hyperdo/causal/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "causal/candidates.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "infer/guard.hpp"

namespace hyperdo {
namespace {

std::vector<Setting> default_candidates(const Model& model, const RankQuestion& question) {
  std::vector<VertexId> left_out = outcome_variables(question.outcome);
  if (left_out.size() > 1) left_out.clear();
  for (const Setting& seen : question.conditions.given) left_out.push_back(seen.variable);
  if (const FitRecord* record = model.fit_record()) {
    left_out.insert(left_out.end(), record->hidden.begin(), record->hidden.end());
  }
  const std::vector<bool> is_left_out = flags_of(model.graph(), left_out);
  std::vector<VertexId> variables = all_variables(model);
  std::erase_if(variables, [&](VertexId variable) { return is_left_out[variable]; });
  return every_state(model, variables);
}

/// The candidates, with a value for each measurement that lacks one.
std::vector<Setting> with_values(const Engine& engine, const RankQuestion& question,
                                 const QueryOptions& options) {
  const Model& model = engine.model();
  std::vector<Setting> open;
  for (const Setting& candidate : question.candidates) {
    require_known(model, candidate.variable);
    if (!model.is_measurement(candidate.variable)) continue;
    if (std::isnan(candidate.value)) {
      open.push_back(candidate);
    } else if (question.shift) {
      throw InputError(
          fmt::format("a shift moves all values of the measurement '{}'; name it alone",
                      model.name(candidate.variable)));
    }
  }
  if (open.empty()) return question.candidates;
  const std::vector<VertexId> variables = outcome_variables(open);
  // These only choose the values, so the data need not determine them.
  const Marginals spread =
      question.shift ? Marginals()
                     : unguarded(engine).marginals(variables, question.conditions, options);
  std::vector<Setting> valued;
  for (const Setting& candidate : question.candidates) {
    const VertexId variable = candidate.variable;
    if (!model.is_measurement(variable) || !std::isnan(candidate.value)) {
      valued.push_back(candidate);
    } else if (question.shift) {
      valued.push_back({variable, {}});
    } else {
      const auto own = spread.of(std::lower_bound(variables.begin(), variables.end(), variable) -
                                 variables.begin());
      for (const double side : {-1, 1})
        valued.push_back({variable, {}, own[0] + side * std::sqrt(own[1])});
    }
  }
  return valued;
}

Ranking best_first(Ranking found, const RankQuestion& question) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < found.rows.size(); ++i) {
    const std::optional<double>& expected = found.rows[i].expected;
    if (expected) order.emplace_back(question.lowest ? *expected : -*expected, i);
  }
  std::ranges::sort(order);
  for (auto first = order.begin(); first != order.end();) {
    const auto last = std::find_if_not(
        first, order.end(), [&](const auto& next) { return are_tied(first->first, next.first); });
    std::sort(first, last, [](const auto& a, const auto& b) { return a.second < b.second; });
    first = last;
  }
  Ranking ranking{found.baseline, {}, found.sampling};
  ranking.rows.reserve(found.rows.size());
  for (const auto& [key, row] : order) ranking.rows.push_back(found.rows[row]);
  for (CandidateOutcome& row : found.rows) {
    if (!row.expected) ranking.rows.push_back(std::move(row));
  }
  return ranking;
}

}  // namespace

std::vector<Setting> every_state(const Model& model, std::span<const VertexId> variables) {
  std::vector<Setting> settings;
  for (const VertexId variable : variables) {
    require_known(model, variable);
    if (model.is_measurement(variable)) settings.push_back({variable, {}, NAN});
    for (StateId state; state < model.state_count(variable); ++state) {
      settings.push_back({variable, state});
    }
  }
  return settings;
}

RankQuestion with_checked_candidates(const Engine& engine, RankQuestion question,
                                     const QueryOptions& options) {
  const Model& model = engine.model();
  if (question.candidates.empty()) question.candidates = default_candidates(model, question);
  const std::vector<bool> is_set =
      flags_of(model.graph(),
               outcome_variables(checked_intervention(model, question.conditions.intervention)));
  std::set<std::tuple<std::size_t, std::size_t, double>> taken;
  std::vector<Setting> distinct;
  for (const Setting& candidate : with_values(engine, question, options)) {
    require_known(model, candidate);
    const auto& [variable, state, value] = candidate;
    if (!is_set[variable] && taken.emplace(variable, state, value).second)
      distinct.push_back(candidate);
  }
  if (distinct.empty()) {
    throw InputError(
        "there is nothing to rank: each candidate is the outcome, observed, hidden or already set. "
        "Name other candidates");
  }
  question.candidates = std::move(distinct);
  return question;
}

Conditions conditions_with(const RankQuestion& question, std::span<const Setting> candidates) {
  Conditions conditions = question.conditions;
  for (const Setting& candidate : candidates) {
    if (question.shift) {
      conditions.shifts.push_back({candidate, *question.shift});
    } else {
      conditions.intervention.push_back(candidate);
    }
  }
  return conditions;
}

std::vector<bool> can_move_outcome(const Model& model, const RankQuestion& question) {
  const Conditions& conditions = question.conditions;
  std::vector<VertexId> seeds = outcome_variables(question.outcome);
  for (const Setting& setting : conditions.given) seeds.push_back(setting.variable);
  for (const Likelihood& likelihood : conditions.likelihoods) seeds.push_back(likelihood.variable);
  const Model acted_on = conditions.intervenes() ? intervened_model(model, conditions) : model;
  const Hypergraph& graph = acted_on.graph();
  return flags_of(graph, anterior_components(graph, seeds, flags_of(graph, {})).members.values());
}

bool are_tied(double a, double b) {
  return std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(b));
}

bool is_better(const RankQuestion& question, double a, double b) {
  return !are_tied(a, b) && (a < b) == question.lowest;
}

Ranking rank(const Engine& engine, const RankQuestion& question, const QueryOptions& options) {
  return best_first(
      expected_outcomes(engine, with_checked_candidates(engine, question, options), options),
      question);
}

Ranking sampled_rank(const Model& model, const RankQuestion& question,
                     const SampleOptions& options) {
  check_outcome(model, question.outcome);
  const std::vector<Setting> candidates =
      with_checked_candidates(Engine(model), question, options.query).candidates;
  Sampling baseline =
      sampled_count(model, question.outcome, question.conditions, for_arm(options, 0));
  Ranking found{baseline.means[0].value, {}};
  Reporter reporter(options.query.progress, "ranking");
  const Progress overall = [&](std::string_view, double) {
    reporter.report(static_cast<double>(found.rows.size() - 1) /
                    static_cast<double>(candidates.size()));
  };
  const std::vector<bool> matters = can_move_outcome(model, question);
  for (const Setting& candidate : candidates) {
    CandidateOutcome& row = found.rows.emplace_back(CandidateOutcome{candidate});
    SampleOptions own = for_arm(options, found.rows.size());
    own.query.progress = overall;
    // One that cannot matter is run only to see that it has an answer.
    if (!matters[candidate.variable]) own.precision = HUGE_VAL;
    overall({}, 0);
    try {
      const Sampling arm =
          sampled_count(model, question.outcome, conditions_with(question, {&candidate, 1}), own);
      row.expected = arm.means[0].value;
      row.sampled_change = difference_of(arm.means[0], baseline.means[0]);
      if (!matters[candidate.variable]) {
        row.expected = found.baseline;
        row.sampled_change->value = row.sampled_change->standard_error = 0;
      }
      baseline.summary = pooled(baseline.summary, arm.summary);
    } catch (const NoAnswerError& error) {
      row.reason = error.what();
    }
  }
  found.sampling = std::move(baseline);
  return best_first(std::move(found), question);
}

}  // namespace hyperdo
