#include "analysis/network_question.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"

namespace hyperdo::networks {
namespace {

void check_numbers(const NetworkQuestion& question) {
  for (const std::optional<double>& share : {question.share, question.baseline}) {
    if (!share || (*share >= 0 && *share <= 1)) continue;
    throw InputError(fmt::format("a share is {}; give a probability, such as 0.7", *share));
  }
  if (!(question.precision > 0)) {
    throw InputError(
        fmt::format("the precision is {}; give one such as 0.001", question.precision));
  }
}

void check_combination(const NetworkQuestion& question) {
  const bool is_policy = question.units.empty() && !question.cut;
  const bool sets_treatment = question.share || !question.units.empty();
  if (is_policy && !question.share) {
    throw InputError("say what is done: give a share to treat, units to treat, or ties to cut");
  }
  if (sets_treatment && !question.treatment) {
    throw InputError(
        "name the treatment: the variable and the state that treated units are set to");
  }
  if (!sets_treatment && (question.treatment || question.control)) {
    throw InputError("no one is treated; give a share or units, or leave the treatment out");
  }
  if (question.baseline && !is_policy) {
    throw InputError("a baseline is for comparing two shares; leave it out with units or a cut");
  }
}

void require_variation(const Model& labels, VertexId variable) {
  if (labels.state_count(variable) > 1) return;
  throw NoAnswerError(fmt::format(
      "'{}' is {} wherever it is recorded, so the data determine no effect; add units that differ",
      labels.name(variable), labels.states(variable)[0]));
}

void choose_treatment(const Model& labels, const Setting& treatment,
                      const std::optional<std::string>& control, Comparison& comparison) {
  require_known(labels, treatment);
  const auto [variable, treated, value] = treatment;
  if (variable == comparison.outcome.variable) {
    throw InputError("the treatment and the outcome are one variable; choose two");
  }
  require_variation(labels, variable);
  const std::size_t untreated = control ? labels.state(variable, *control) : 1 - treated;
  if (untreated == treated || (!control && labels.state_count(variable) != 2)) {
    throw InputError(fmt::format(
        "the states of '{}' are {}; name another one as the control, which untreated units take",
        labels.name(variable), listed(labels.states(variable))));
  }
  comparison.scenario.treatment = variable;
  comparison.scenario.treated = static_cast<Code>(treated);
  comparison.scenario.control = static_cast<Code>(untreated);
}

void compare_policies(const Layout& layout, double share, double baseline, Comparison& comparison) {
  comparison.scenario.arms = {{&layout.ties(), share}, {&layout.ties(), baseline}};
  comparison.words +=
      fmt::format(" for each unit with probability {}, against {}", share, baseline);
  const auto add = [&](bool is_seen, Estimand estimand) {
    if (is_seen) comparison.estimands.push_back(std::move(estimand));
  };
  add(share > 0 && share < 1,
      {"direct", "of a unit's own treatment, under the policy", {.inside = 1, .outside = -1}});
  add(share < 1 && baseline < 1,
      {"spillover", "of the policy on an untreated unit", {.outside = 1}, {.outside = -1}});
  add(true, {"overall", "of the policy on the average unit", {.all = 1}, {.all = -1}});
  if (comparison.estimands.size() < 3) {
    comparison.notes.emplace_back(
        "A share of 0 or 1 leaves no treated or no untreated units to compare, so some effects are "
        "absent; a share such as 0.01 or 0.99 gives them.");
  }
  add(true, {"average", "probability under the policy", {.all = 1}});
  add(share > 0, {"treated", "the same, for a treated unit", {.inside = 1}});
  add(share < 1, {"untreated", "the same, for an untreated unit", {.outside = 1}});
  add(true, {"baseline", "probability under the baseline", {}, {.all = 1}});
}

void compare_units(const Layout& layout, const NetworkQuestion& question,
                   std::span<const std::string> ends, Comparison& comparison) {
  std::vector<Unit>& named = comparison.scenario.named;
  for (const std::string& id : question.units)
    named.push_back(unit_named(layout.population.ids, id));
  std::ranges::sort(named);
  named.erase(std::unique(named.begin(), named.end()), named.end());
  if (!named.empty()) comparison.words += fmt::format(" for {} named unit(s)", named.size());
  if (question.share) {
    comparison.words +=
        fmt::format("{} for {} with probability {} throughout", named.empty() ? "" : ", and",
                    named.empty() ? "each unit" : "each other", *question.share);
  }

  const Relation* ties = &layout.ties();
  if (question.cut) {
    comparison.remaining_ties = std::make_unique<const Relation>(
        without_ties(layout.population, question.cut, ends, question.progress));
    ties = comparison.remaining_ties.get();
    comparison.words += fmt::format("{} cutting {} tie(s)", question.treatment ? ", and of" : "",
                                    (layout.ties().values().size() - ties->values().size()) / 2);
  }
  comparison.scenario.arms = {{ties, question.share, true},
                              {&layout.ties(), question.share, false}};
  for (Unit i = 0; i < layout.units(); ++i) {
    if ((*ties)[i].size() < layout.ties()[i].size() || std::ranges::binary_search(named, i)) {
      comparison.marked.push_back(i);
    }
  }

  const auto units = static_cast<double>(layout.units());
  const char* who = !question.cut   ? "is named"
                    : named.empty() ? "loses a tie"
                                    : "is named or loses a tie";
  comparison.estimands = {
      {"named", fmt::format("on the average unit that {}", who), {.inside = 1}, {.inside = -1}},
      {"others", "on the average other unit", {.outside = 1}, {.outside = -1}},
      {"overall", "on the average unit", {.all = 1}, {.all = -1}},
      {"cases",
       "on the number of units with the outcome",
       {.all = units},
       {.all = -units},
       10 * static_cast<double>(comparison.marked.size())}};
  if (comparison.marked.size() == layout.units()) {
    comparison.estimands.erase(comparison.estimands.begin() + 1);
  }
}

}  // namespace

Comparison comparison_for(const Layout& layout, const NetworkQuestion& question,
                          std::span<const std::string> ends) {
  check_numbers(question);
  check_combination(question);
  const Model& labels = layout.labels;
  const Setting outcome = question.outcome;
  require_known(labels, outcome);
  if (!layout.unit.is_modelled(outcome.variable)) {
    throw InputError(fmt::format("nothing influences '{}' in the template; add terms for it",
                                 labels.name(outcome.variable)));
  }
  require_variation(labels, outcome.variable);
  Comparison comparison{{.arms = {}, .outcome = outcome.variable}, outcome};
  comparison.words = fmt::format("Effects on {} of", describe(labels, {&outcome, 1}));
  if (const auto& event = question.treatment) {
    choose_treatment(labels, *event, question.control, comparison);
    comparison.words += " setting " + describe(labels, {&*event, 1});
  }
  if (question.units.empty() && !question.cut) {
    compare_policies(layout, question.share.value_or(0), question.baseline.value_or(0), comparison);
  } else {
    compare_units(layout, question, ends, comparison);
  }
  return comparison;
}

}  // namespace hyperdo::networks
