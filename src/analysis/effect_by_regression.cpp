// Adjustment as a model: a complete DAG is fitted to the treatments, an adjustment set and the
// outcome, and is then read as if the treatments had been randomised.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/effect_parts.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/adjustment.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {
namespace {

using VertexList = std::vector<VertexId>;

bool has_vertex(const VertexList& list, VertexId vertex) {
  return std::ranges::count(list, vertex) > 0;
}

VertexList followed_by(VertexList list, const VertexList& more) {
  for (const VertexId vertex : more) {
    if (!has_vertex(list, vertex)) list.push_back(vertex);
  }
  return list;
}

bool can_affect(const Hypergraph& graph, const VertexList& causes, const VertexList& effects) {
  const Components anterior = anterior_components(graph, effects, flags_of(graph, {}));
  return std::ranges::any_of(anterior.members.values(),
                             [&](VertexId v) { return has_vertex(causes, v); });
}

/// A valid set that holds the subgroup's variables.
VertexList set_to_adjust_for(const Structure& structure, const VertexList& treated,
                             const VertexList& outcomes, const VertexList& subgroup) {
  for (const auto find : {optimal_adjustment_set, minimal_adjustment_set}) {
    const std::optional<VertexList> found = find(structure, treated, outcomes);
    if (!found) continue;
    VertexList set = followed_by(*found, subgroup);
    if (check_adjustment(structure, treated, outcomes, set).verdict == SetCheck::Verdict::kValid)
      return set;
  }
  throw NoAnswerError(fmt::format(
      "no set of observed variables{} was found that adjusts for the confounding of {} and {}, and "
      "with measurements only adjustment is used. `identify` says whether another formula serves; "
      "if so, put the measurements in bins",
      subgroup.empty() ? "" : " that holds the subgroup's", listed(structure.names(), treated),
      listed(structure.names(), outcomes)));
}

/// A DAG on the vertices in `order`, with an arrow from each to every later one that `is_cause`
/// allows.
template <class IsCause>
Structure ordered_dag(const Names& names, const VertexList& order, IsCause is_cause) {
  Names kept;
  std::vector<Edge> arrows;
  for (VertexId to; to < order.size(); ++to) {
    kept.insert(names[order[to]]);
    for (VertexId from; from < to; ++from) {
      if (is_cause(order[from], order[to])) arrows.push_back({from, to});
    }
  }
  return Structure(Statements{std::move(kept), std::move(arrows)});
}

Experiment renumbered_in(const VertexList& order, Experiment experiment) {
  for (auto* settings : {&experiment.outcome, &experiment.treated.intervention,
                         &experiment.baseline.intervention, &experiment.given}) {
    for (Setting& setting : *settings) {
      setting.variable = VertexId(std::ranges::find(order, setting.variable) - order.begin());
    }
  }
  return experiment;
}

void require_plain_experiment(const Structure& structure, const Experiment& experiment) {
  const VertexList treated = treated_variables(experiment);
  if (outcome_variables(experiment.treated.intervention) != treated ||
      outcome_variables(experiment.baseline.intervention) != treated) {
    throw InputError(
        "this effect comes from a regression, so both arms must set the same variables; "
        "name a treatment, or give do and versus");
  }
  if (can_affect(structure.outline(), treated, outcome_variables(experiment.given))) {
    throw NoAnswerError(
        fmt::format("this effect comes from a regression, which takes no subgroup that {} can "
                    "change; choose it "
                    "by earlier variables",
                    listed(structure.names(), treated)));
  }
}

}  // namespace

EffectReport report_by_regression(const Study& study, const Structure& structure,
                                  const Experiment& experiment, const FitOptions& fitting,
                                  const EffectOptions& options) {
  require_plain_experiment(structure, experiment);
  const VertexList treated = treated_variables(experiment);
  const VertexList outcomes = outcome_variables(experiment.outcome);
  const VertexList subgroup = outcome_variables(experiment.given);
  const bool has_effect = can_affect(structure.outline(), treated, outcomes);
  const VertexList adjusted =
      has_effect ? set_to_adjust_for(structure, treated, outcomes, subgroup) : subgroup;
  VertexList order = followed_by(followed_by(adjusted, treated), outcomes);
  for (const VertexId vertex : order) {
    if (!has_vertex(structure.statements().hidden, vertex)) continue;
    throw InputError(
        fmt::format("'{}' is hidden; ask about observed variables", structure.names()[vertex]));
  }
  std::ranges::stable_partition(order, [&](VertexId v) { return !study.labels.is_measurement(v); });

  const Structure complete =
      ordered_dag(structure.names(), order, [](VertexId, VertexId) { return true; });
  const Structure randomised =
      ordered_dag(structure.names(), order, [&](VertexId from, VertexId to) {
        if (has_vertex(treated, from)) return has_effect && has_vertex(outcomes, to);
        return has_vertex(adjusted, from) && !has_vertex(treated, to);
      });
  const Experiment own = renumbered_in(order, experiment);
  const VertexList asked =
      followed_by(outcome_variables(own.outcome), outcome_variables(own.given));
  const auto reading = [&](const Engine& fitted, const QueryOptions& query) {
    return factorised_by(randomised.outline(), asked, fitted, query);
  };
  EffectReport report = report_on_model(Engine(fit(complete, source_of(study.counts), fitting)),
                                        own, options, reading);
  report.labels = study.labels;
  report.experiment = experiment;
  if (has_effect) {
    report.notes.insert(
        report.notes.begin(),
        fmt::format(
            "By linear regression on {}{}, with slopes that are common to all categories",
            listed(structure.names(), treated),
            adjusted.empty() ? " alone" : ", adjusted for " + listed(structure.names(), adjusted)));
  }
  return report;
}

}  // namespace hyperdo
