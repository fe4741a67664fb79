#include "hyperdo/causal/effect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/soft_intervention.hpp"

namespace hyperdo {
namespace {

const Setting* baseline_setting(const Experiment& experiment, VertexId variable) {
  const std::vector<Setting>& baseline = experiment.baseline.intervention;
  const auto found = std::ranges::find(baseline, variable, &Setting::variable);
  return found == baseline.end() ? nullptr : &*found;
}

void require_two_states(const Model& model, VertexId variable) {
  if (model.state_count(variable) == 2) return;
  throw InputError(fmt::format(
      "the treatment '{}' has the states {}, not two; choose one with do and another with versus",
      model.name(variable), listed(model.states(variable))));
}

/// Rounding down makes a treatment that is coded 0 and 1 compare those.
double whole_mean(const Model& model, VertexId variable) {
  constexpr double kRounding = 1e-9;
  const Engine bare(intervened_model(model, {}));  // Any value will do, so gaps do not matter.
  const double mean = std::floor(bare.means({&variable, 1})[0] + kRounding);
  if (mean + 1 - mean == 1) return mean;
  throw InputError(
      fmt::format("one unit of '{}' is lost in rounding; give two values, with do and versus",
                  model.name(variable)));
}

}  // namespace

std::array<Conditions, 2> Experiment::arms() const {
  std::array both{treated, baseline};
  for (Conditions& arm : both) {
    arm.given.insert(arm.given.end(), given.begin(), given.end());
    arm.likelihoods.insert(arm.likelihoods.end(), likelihoods.begin(), likelihoods.end());
  }
  return both;
}

Experiment Experiment::merely_seen() const {
  Experiment seen = *this;
  for (Conditions* arm : {&seen.treated, &seen.baseline}) {
    arm->given.insert(arm->given.end(), arm->intervention.begin(), arm->intervention.end());
    arm->intervention.clear();
  }
  return seen;
}

void add_treatment(Experiment& experiment, const Model& model, const Setting& treated) {
  require_known(model, treated);
  const auto& [variable, state, value] = treated;
  if (baseline_setting(experiment, variable) == nullptr) {
    if (!model.is_measurement(variable)) require_two_states(model, variable);
    experiment.baseline.intervention.push_back(model.is_measurement(variable)
                                                   ? Setting{variable, {}, value - 1}
                                                   : Setting{variable, StateId(1 - state)});
  }
  experiment.treated.intervention.push_back(treated);
}

void add_treatment(Experiment& experiment, const Model& model, VertexId variable) {
  require_known(model, variable);
  const Setting* versus = baseline_setting(experiment, variable);
  if (!model.is_measurement(variable)) {
    require_two_states(model, variable);
    return add_treatment(experiment, model,
                         Setting{variable, StateId(versus == nullptr ? 1 : 1 - versus->state)});
  }
  const double start = versus != nullptr ? versus->value : whole_mean(model, variable);
  add_treatment(experiment, model, Setting{variable, {}, start + 1});
}

std::vector<VertexId> treated_variables(const Experiment& experiment) {
  std::vector<Setting> changes;
  for (const Conditions* arm : {&experiment.treated, &experiment.baseline}) {
    changes.insert(changes.end(), arm->intervention.begin(), arm->intervention.end());
    for (const Shift& shift : arm->shifts) changes.push_back(shift.setting);
    for (const VertexId governed : governed_by(arm->policy)) changes.push_back({governed, {}});
  }
  return outcome_variables(changes);
}

Expectation expectation(const Engine& engine, const Outcome& outcome, const Conditions& conditions,
                        const QueryOptions& options) {
  check_outcome(engine.model(), outcome);
  const std::vector<VertexId> variables = outcome_variables(outcome);
  if (is_measured(engine.model(), outcome)) {
    const std::vector<double> means = engine.means(variables, conditions, options);
    return {std::accumulate(means.begin(), means.end(), 0.0), NAN};
  }
  Marginals answer = engine.marginals(variables, conditions, options);
  Expectation result;
  for (const auto& [variable, state, value] : outcome) {
    const auto position = std::lower_bound(variables.begin(), variables.end(), variable);
    result.mean +=
        std::exchange(answer.probabilities[answer.starts[position - variables.begin()] + state], 0);
  }
  for (const double rest : answer.probabilities) result.complement += rest;
  return result;
}

Contrast contrast(const Outcome& outcome, Expectation treated, Expectation baseline) {
  constexpr double kRounding = 1e-14;
  Contrast result{treated.mean, baseline.mean, treated.mean - baseline.mean};
  // Two plans can round one number differently, which is no effect.
  if (std::abs(result.difference) <= kRounding * std::abs(treated.mean)) result.difference = 0;
  if (std::isnan(treated.complement)) return result;
  result.ratio = treated.mean / baseline.mean;
  if (std::ranges::count(outcome, outcome.front().variable, &Setting::variable) ==
      std::ssize(outcome)) {
    result.odds_ratio = result.ratio * (baseline.complement / treated.complement);
  }
  return result;
}

Contrast effect(const Engine& engine, const Experiment& experiment, const QueryOptions& options) {
  const auto [treated, baseline] = experiment.arms();
  const Expectation first = expectation(engine, experiment.outcome, treated, options);
  return contrast(experiment.outcome, first,
                  expectation(engine, experiment.outcome, baseline, options));
}

Sampling sampled_effect(const Model& model, const Experiment& experiment,
                        const SampleOptions& options) {
  check_outcome(model, experiment.outcome);
  const auto arms = experiment.arms();
  const Sampling first = sampled_count(model, experiment.outcome, arms[0], for_arm(options, 0));
  const Sampling second = sampled_count(model, experiment.outcome, arms[1], for_arm(options, 1));
  const bool is_probability = outcome_variables(experiment.outcome).size() == 1;
  const auto odds = [&](SampledMean mean) {
    const double rest = is_probability && mean.value < 1 ? 1 - mean.value : NAN;
    mean.value /= rest;
    mean.standard_error /= rest * rest;
    return mean;
  };
  const SampledMean treated = first.means[0];
  const SampledMean baseline = second.means[0];
  return {{treated, baseline, difference_of(treated, baseline), ratio_of(treated, baseline),
           ratio_of(odds(treated), odds(baseline))},
          pooled(first.summary, second.summary)};
}

std::optional<Contrast> association(const Engine& engine, const Experiment& experiment,
                                    const QueryOptions& options) {
  if (changes_mechanisms(experiment.treated) || changes_mechanisms(experiment.baseline))
    return std::nullopt;
  try {
    return effect(engine, experiment.merely_seen(), options);
  } catch (const NoAnswerError&) {
    return std::nullopt;
  }
}

}  // namespace hyperdo
