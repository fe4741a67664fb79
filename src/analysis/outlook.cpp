#include "hyperdo/analysis/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/attempt.hpp"
#include "core/jobs.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/identified.hpp"

namespace hyperdo {
namespace {

/// Those of `targets` that share a chain component with `variable` or lie downstream of it.
std::vector<VertexId> targets_downstream(const Hypergraph& graph, VertexId variable,
                                         std::vector<VertexId> targets) {
  std::vector<bool> is_reached(graph.component_count());
  is_reached[graph.component_of(variable)] = true;
  for (ComponentId component = graph.component_of(variable); component < is_reached.size();
       ++component) {
    if (!is_reached[component]) continue;
    for (const VertexId member : graph.members(component)) {
      for (const HyperedgeId edge : graph.outgoing(member)) {
        is_reached[graph.component_of(graph.head(edge)[0])] = true;
      }
    }
  }
  std::erase_if(targets, [&](VertexId target) { return !is_reached[graph.component_of(target)]; });
  return targets;
}

/// Moves the targets that the data do not determine into the outlook, without numbers.
void set_aside_unidentified(const Model& model, const Conditions& conditions,
                            std::vector<VertexId>& targets, Outlook& outlook) {
  if (!has_open_effects(model)) return;
  if (!conditions.intervenes() && model.fit_record()->set_since.empty()) return;
  EffectQuestion question{targets, conditions.intervention};
  for (const Setting& seen : conditions.given) question.given.push_back(seen.variable);
  if (!why_unidentified(model, question)) return;
  std::erase_if(targets, [&](VertexId target) {
    question.targets = {target};
    const std::optional<std::string> reason = why_unidentified(model, question);
    if (!reason) return false;
    if (outlook.reason.empty()) outlook.reason = *reason;
    outlook.marginals.push_back({target, {}});
    return true;
  });
}

Outlook outlook_of(const Engine& engine, std::vector<VertexId> targets,
                   const Conditions& conditions, const QueryOptions& options) {
  auto [found, reason] = attempt([&] {
    Outlook outlook;
    set_aside_unidentified(engine.model(), conditions, targets, outlook);
    const Marginals answer = engine.marginals(targets, conditions, options);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      outlook.marginals.push_back({targets[i], {answer.of(i).begin(), answer.of(i).end()}});
    }
    std::ranges::sort(outlook.marginals, {}, &VariableMarginal::variable);
    outlook.gaps = named_gaps(engine, targets, conditions, {}, options);
    return outlook;
  });
  return found ? std::move(*found) : Outlook{.has_answer = false, .reason = std::move(reason)};
}

void add_expected(Outlook& outlook, const Outlook& baseline, const Outcome& outcome) {
  if (!outlook.has_answer) return;
  double sum = 0;
  for (const Setting& event : outcome) {
    const std::vector<double>* numbers = outlook.find(event.variable);
    if (numbers == nullptr) numbers = baseline.find(event.variable);
    if (numbers == nullptr || numbers->empty()) return;
    sum += (*numbers)[event.state];  // A measurement's state is 0, and its mean comes first.
  }
  outlook.expected = sum;
}

void keep_changes(Outlook& outlook, const Outlook& baseline, const Model& model) {
  std::erase_if(outlook.marginals, [&](const VariableMarginal& marginal) {
    const std::vector<double>& before = *baseline.find(marginal.variable);
    if (before.empty()) return marginal.numbers.empty();
    const double spread = model.is_measurement(marginal.variable) ? std::sqrt(before[1]) : 0;
    return std::ranges::equal(marginal.numbers, before, [&](double a, double b) {
      return std::abs(a - b) <= 1e-12 * (std::abs(b) + spread);
    });
  });
  outlook.marginals.shrink_to_fit();
}

}  // namespace

const std::vector<double>* Outlook::find(VertexId variable) const {
  const auto found = std::ranges::lower_bound(marginals, variable, {}, &VariableMarginal::variable);
  return found != marginals.end() && found->variable == variable ? &found->numbers : nullptr;
}

std::vector<VertexId> observed_variables(const Model& model) {
  std::vector<VertexId> variables = all_variables(model);
  if (const FitRecord* record = model.fit_record()) {
    const std::vector<bool> is_hidden = flags_of(model.graph(), record->hidden);
    std::erase_if(variables, [&](VertexId variable) { return is_hidden[variable]; });
  }
  return variables;
}

Outlook baseline_outlook(const Engine& engine, const Outcome& outcome,
                         const QueryOptions& options) {
  Outlook baseline = outlook_of(engine, observed_variables(engine.model()), {}, options);
  add_expected(baseline, baseline, outcome);
  return baseline;
}

std::vector<DoneAndSeen> done_and_seen(const Engine& engine, const Outcome& outcome,
                                       const Outlook& baseline, std::span<const Setting> settings,
                                       const QueryOptions& options) {
  const Model& model = engine.model();
  std::vector<DoneAndSeen> found;
  // A variable's settings share their plans, so they are one job.
  std::vector<std::size_t> starts;
  for (const Setting& setting : settings) {
    require_known(model, setting);
    if (found.empty() || found.back().setting.variable != setting.variable) {
      starts.push_back(found.size());
    }
    found.push_back({setting});
    if (!baseline.has_answer) found.back().done = found.back().seen = baseline;
  }
  if (!baseline.has_answer) return found;

  const std::vector<VertexId> observed = observed_variables(model);
  const double bytes = engine.cost(Question::kMarginals, observed, {}, options).bytes;
  if (2 * bytes * static_cast<double>(threads()) > options.memory_limit) starts.assign(1, 0);
  starts.push_back(found.size());
  const auto job = [&](std::size_t index, const Progress& heartbeat) {
    const QueryOptions own{options.memory_limit, heartbeat};
    for (std::size_t i = starts[index]; i < starts[index + 1]; ++i) {
      heartbeat({}, 0);
      auto& [setting, done, seen] = found[i];
      // If edges are undecided, what is upstream in this model may be downstream in truth.
      done = outlook_of(engine,
                        has_open_effects(model)
                            ? observed
                            : targets_downstream(model.graph(), setting.variable, observed),
                        {.intervention = {setting}}, own);
      seen = outlook_of(engine, observed, {.given = {setting}}, own);
      for (Outlook* outlook : {&done, &seen}) {
        add_expected(*outlook, baseline, outcome);
        keep_changes(*outlook, baseline, model);
      }
    }
  };
  run_jobs(starts.size() - 1, "interventions", options.progress, job);
  return found;
}

}  // namespace hyperdo
