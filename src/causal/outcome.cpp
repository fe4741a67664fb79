#include "hyperdo/causal/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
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

}  // namespace

Outcome events_named(const Model& model, std::string_view variables, std::string_view label) {
  if (model.graph().names().find(variables)) return {model.setting(variables, label)};
  if (variables == "all") return all_in_state(model, label);
  Outcome events;
  for (std::size_t start = 0; start <= variables.size();) {
    const std::size_t end = std::min(variables.find(',', start), variables.size());
    std::string_view name = variables.substr(start, end - start);
    while (name.starts_with(' ')) name.remove_prefix(1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    events.push_back(model.setting(name, label));
    start = end + 1;
  }
  return events;
}

void check_outcome(const Model& model, const Outcome& outcome) {
  if (outcome.empty()) {
    throw InputError("the outcome has no event; name a variable and its state, as in Y=yes");
  }
  for (const Setting& event : outcome) require_known(model, event);
  Outcome sorted = outcome;
  std::ranges::sort(sorted, {}, [](Setting event) {
    return std::pair<std::size_t, std::size_t>(event.variable, event.state);
  });
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError(
        fmt::format("the outcome lists {} twice; list it once", describe(model, {twice, 1})));
  }
}

std::vector<VertexId> outcome_variables(const Outcome& outcome) {
  std::vector<VertexId> variables(outcome.size());
  std::ranges::transform(outcome, variables.begin(), &Setting::variable);
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

std::string describe_outcome(const Model& model, const Outcome& outcome) {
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
