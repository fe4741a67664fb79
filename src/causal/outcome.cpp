#include "hyperdo/causal/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/structure.hpp"

namespace hyperdo {
namespace {

Outcome all_in_state(const Model& model, std::string_view label) {
  const Structure structure = structure_of(model);
  Outcome events;
  std::string problem;
  for (const VertexId variable : all_variables(model)) {
    if (std::ranges::count(structure.statements().hidden, variable) > 0) continue;
    try {
      events.push_back({variable, model.state(variable, label)});
    } catch (const InputError& error) {
      if (problem.empty()) problem = error.what();
    }
  }
  if (events.empty()) {
    throw InputError(fmt::format("no variable has the state '{}': {}", label, problem));
  }
  return events;
}

std::vector<std::string_view> names_in_list(const Model& model, std::string_view list) {
  if (model.graph().names().find(list)) return {list};
  std::vector<std::string_view> names;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string_view& name = names.emplace_back(list.substr(start, end - start));
    while (name.starts_with(' ')) name.remove_prefix(1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    start = end + 1;
  }
  return names;
}

[[noreturn]] void refuse_measured_event(const Model& model, VertexId variable) {
  throw InputError(fmt::format(
      "'{}' is a measurement, and the outcome is its value; name it alone, with no state",
      model.name(variable)));
}

}  // namespace

std::vector<Setting> settings_named(const Model& model, std::string_view variables,
                                    std::string_view label) {
  if (variables == "all" && !model.graph().names().find(variables)) {
    return all_in_state(model, label);
  }
  std::vector<Setting> settings;
  for (const std::string_view name : names_in_list(model, variables)) {
    settings.push_back(model.setting(name, label));
  }
  return settings;
}

Outcome as_events(const Model& model, std::vector<Setting> settings) {
  for (const Setting& setting : settings) {
    if (model.is_measurement(setting.variable)) refuse_measured_event(model, setting.variable);
  }
  return settings;
}

Outcome measurements_named(const Model& model, std::string_view variables) {
  Outcome outcome;
  for (const std::string_view name : names_in_list(model, variables)) {
    const VertexId variable = outcome.emplace_back(Setting{model.id(name), {}}).variable;
    if (model.is_measurement(variable)) continue;
    throw InputError(fmt::format(
        "the outcome '{0}' is a category; write a variable and its state, as in {0}={1}. A table's "
        "columns of numbers are measurements with --family gaussian (family=\"gaussian\" in "
        "Python)",
        name, model.states(variable).back()));
  }
  return outcome;
}

void check_outcome(const Model& model, const Outcome& outcome) {
  if (outcome.empty()) {
    throw InputError("the outcome has no event; name a variable and its state, as in Y=yes");
  }
  for (const Setting& event : outcome) require_known(model, event);
  for (const auto& [variable, state, value] : outcome) {
    if (model.is_measurement(variable) && value != 0) refuse_measured_event(model, variable);
    if (model.is_measurement(variable) == is_measured(model, outcome)) continue;
    throw InputError(fmt::format(
        "the outcome adds '{}' to '{}', and only one is a measurement; ask about each alone",
        model.name(variable), model.name(outcome[0].variable)));
  }
  Outcome sorted = outcome;
  std::ranges::sort(sorted, {}, [](Setting event) {
    return std::pair<std::size_t, std::size_t>(event.variable, event.state);
  });
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError(fmt::format(
        "the outcome lists {} twice; list it once",
        is_measured(model, outcome) ? model.name(twice->variable) : describe(model, {twice, 1})));
  }
}

std::pair<double, double> outcome_limits(const Model& model, const Outcome& outcome) {
  if (is_measured(model, outcome)) return {-HUGE_VAL, HUGE_VAL};
  return {0, static_cast<double>(outcome_variables(outcome).size())};
}

std::vector<VertexId> outcome_variables(const Outcome& outcome) {
  std::vector<VertexId> variables(outcome.size());
  std::ranges::transform(outcome, variables.begin(), &Setting::variable);
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

std::string describe_outcome(const Model& model, const Outcome& outcome) {
  if (is_measured(model, outcome)) {
    constexpr std::size_t kMostTerms = 5;
    if (outcome.size() > kMostTerms) {
      return fmt::format("E[sum of {}]", listed(model.graph().names(), outcome_variables(outcome)));
    }
    std::string sum = model.name(outcome[0].variable);
    for (const Setting& term : std::span(outcome).subspan(1))
      sum += " + " + model.name(term.variable);
    return "E[" + sum + "]";
  }
  if (outcome_variables(outcome).size() != 1) {
    return fmt::format("E[count of {}]", describe(model, outcome));
  }
  std::string text = "P(" + describe(model, {outcome.data(), 1});
  for (const auto& [variable, state, value] : std::span(outcome).subspan(1)) {
    text.append(" or ").append(model.states(variable)[state]);
  }
  return text + ")";
}

}  // namespace hyperdo
