#include "analysis/report_defaults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

bool is_affirmative(std::string label) {
  std::ranges::transform(label, label.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return label == "yes" || label == "true";
}

/// To the third significant digit of `spread`.
double rounded_within(double value, double spread) {
  if (!(spread > 0)) return value;
  const double place = std::floor(std::log10(spread)) - 2;
  const double scale = std::pow(10, std::abs(place));
  const double rounded =
      place < 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
  return rounded + 0.0;  // Not minus zero.
}

std::span<const Setting> settings_of_variable(std::span<const Setting> usual, VertexId variable) {
  const auto found = std::ranges::equal_range(usual, variable, {}, &Setting::variable);
  return {found.begin(), found.end()};
}

std::optional<Setting> setting_among(std::span<const Setting> settings, VertexId variable) {
  const auto found = std::ranges::find(settings, variable, &Setting::variable);
  return found == settings.end() ? std::nullopt : std::optional(*found);
}

/// An arm that is absent takes the variable's last usual setting, or its first.
void add_arms(Experiment& experiment, const Model& model, std::span<const Setting> usual,
              VertexId variable, std::optional<Setting> treated, std::optional<Setting> versus) {
  const std::span<const Setting> own = settings_of_variable(usual, variable);
  for (std::size_t i = own.size(); i-- > 0 && !treated;) {
    if (own[i] != versus) treated = own[i];
  }
  for (std::size_t i = 0; i < own.size() && !versus; ++i) {
    if (own[i] != treated) versus = own[i];
  }
  if (!treated || !versus) {
    throw InputError(
        fmt::format("the treatment '{}' is hidden or has not two values to compare; choose another",
                    model.name(variable)));
  }
  experiment.treated.intervention.push_back(*treated);
  experiment.baseline.intervention.push_back(*versus);
}

}  // namespace

Outcome default_outcome(const Model& model) {
  const Hypergraph& graph = model.graph();
  std::vector<std::size_t> depths(graph.component_count());
  for (ComponentId component; component < depths.size(); ++component) {
    for (const VertexId parent : graph.parents(component)) {
      depths[component] = std::max(depths[component], depths[graph.component_of(parent)] + 1);
    }
  }
  const VertexId chosen = std::ranges::max(observed_variables(model), {}, [&](VertexId variable) {
    std::size_t links = 0;
    for (const HyperedgeId edge : graph.incoming(variable)) links += graph.scope(edge).size() - 1;
    return std::tuple(model.state_count(variable) != 1, depths[graph.component_of(variable)], links,
                      std::size_t{variable});
  });
  if (model.is_measurement(chosen)) return {{chosen, {}}};
  const auto states = model.states(chosen);
  const auto found = std::find_if(states.begin(), states.end() - 1, is_affirmative);
  return {{chosen, StateId(found - states.begin())}};
}

std::vector<Setting> usual_settings(const Model& model, const Outlook& baseline) {
  std::vector<Setting> settings;
  for (const VertexId variable : observed_variables(model)) {
    for (StateId state; state < model.state_count(variable); ++state) {
      settings.push_back({variable, state});
    }
    const std::vector<double>* moments = baseline.find(variable);
    if (!model.is_measurement(variable) || moments == nullptr || moments->empty()) continue;
    const double spread = std::sqrt((*moments)[1]);
    for (const double steps : {-1, 0, 1}) {
      const Setting setting{variable, {}, rounded_within((*moments)[0] + steps * spread, spread)};
      if (settings.empty() || settings.back() != setting) settings.push_back(setting);
    }
  }
  return settings;
}

std::vector<Influence> influences_on(const Model& model, const Outcome& outcome,
                                     const Finding<SupportedRanking>& ranked) {
  const Hypergraph& graph = model.graph();
  std::vector<Influence> influences(model.variable_count());
  for (const Setting& event : outcome) {
    for (const HyperedgeId edge : graph.incoming(event.variable)) {
      for (const VertexId variable : graph.scope(edge)) influences[variable].is_direct = true;
    }
  }
  if (!ranked.result) return influences;
  std::vector<double> bests(influences.size());
  for (const CandidateOutcome& row : ranked.result->ranking.rows) {
    const VertexId variable = row.candidate.variable;
    Influence& influence = influences[variable];
    if (!row.expected) {
      influence.lacks_numbers = true;
    } else if (!influence.best) {
      influence.best = row.candidate;
      bests[variable] = *row.expected;
    } else {
      influence.worst = row.candidate;
      const bool is_level = are_tied(bests[variable], *row.expected);
      influence.range = is_level ? 0 : std::abs(bests[variable] - *row.expected);
    }
  }
  return influences;
}

Experiment experiment_for(const Model& model, const Outcome& outcome, const ReportOptions& options,
                          std::span<const Setting> usual, std::span<const Influence> influences) {
  Experiment experiment{outcome};
  std::vector<Setting> named = options.treated;
  for (const VertexId variable : options.treatments) named.push_back({variable, {}});
  for (const VertexId variable : outcome_variables(named)) {
    const std::optional<Setting> treated = setting_among(options.treated, variable);
    const std::optional<Setting> versus = setting_among(options.versus, variable);
    if (!model.is_measurement(variable)) {
      add_arms(experiment, model, usual, variable, treated, versus);
      continue;
    }
    if (versus) experiment.baseline.intervention.push_back(*versus);
    if (treated) {
      add_treatment(experiment, model, *treated);
    } else {
      add_treatment(experiment, model, variable);
    }
  }
  if (!named.empty()) return experiment;

  const std::vector<VertexId> counted = outcome_variables(outcome);
  std::vector<VertexId> eligible = observed_variables(model);
  std::erase_if(eligible, [&](VertexId variable) {
    return settings_of_variable(usual, variable).size() < 2 ||
           (counted.size() == 1 && counted[0] == variable);
  });
  if (eligible.empty()) return experiment;
  const VertexId chosen =
      std::ranges::max(eligible, {}, [&](VertexId v) { return influences[v].strength(); });
  add_arms(experiment, model, usual, chosen, influences[chosen].best, influences[chosen].worst);
  return experiment;
}

}  // namespace hyperdo
