#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "analysis/effect_parts.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/equivalence_class.hpp"
#include "hyperdo/graph/local_orientations.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "model/copied_columns.hpp"

namespace hyperdo {
namespace {

/// Otherwise the policy could make a cycle in a DAG that is never looked at.
void require_policy_reads_earlier(const Pattern& pattern, std::span<const Potential> policy) {
  if (policy.empty()) return;
  const Pattern closed = apply_meek_rules(pattern);
  for (const Potential& potential : policy) {
    for (const VertexId read : potential.tail) {
      for (const VertexId governed : potential.head) {
        if (!may_descend(closed, governed, read)) continue;
        throw InputError(fmt::format(
            "the policy for '{0}' reads '{1}', which '{0}' may affect in this pattern; direct the "
            "edges between them, or read another variable",
            pattern.names()[governed], pattern.names()[read]));
      }
    }
  }
}

/// `tolerance` is a share of the larger number.
bool effects_agree(const PossibleEffect& first, const PossibleEffect& second, double tolerance,
                   bool is_measured) {
  const auto near_means = [&](double a, double b) {
    // A measurement's mean may be zero but for rounding.
    const double scale = std::max(
        {std::abs(a), std::abs(b), is_measured ? std::abs(first.contrast.value.difference) : 0});
    return std::abs(a - b) <= tolerance * scale;
  };
  const auto near = [&](double a, double b) {
    return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
  };
  const Contrast& one = first.contrast.value;
  const Contrast& other = second.contrast.value;
  return near_means(one.treated, other.treated) && near_means(one.baseline, other.baseline) &&
         std::ranges::equal(first.distributions[0], second.distributions[0], near) &&
         std::ranges::equal(first.distributions[1], second.distributions[1], near);
}

/// Equivalent DAGs' fits differ by rounding or, under EM, by where it stopped.
double agreement_tolerance(const Model& model) {
  return model.fit_record() != nullptr && model.fit_record()->em_iterations > 0 ? 1e-4 : 1e-9;
}

/// The same pattern with its vertices numbered as the model's variables.
Pattern renumbered_for(const Model& model, const Pattern& pattern) {
  for (const std::string& name : pattern.names().all()) model.id(name);
  for (const std::string& name : model.graph().names().all()) {
    if (pattern.names().find(name)) continue;
    throw InputError(fmt::format("the pattern lacks the model's variable '{}'; add it", name));
  }
  const auto renumbered = [&](std::span<const Edge> edges) {
    std::vector<Edge> result;
    for (const auto [first, second] : edges) {
      result.push_back({model.id(pattern.names()[first]), model.id(pattern.names()[second])});
    }
    return result;
  };
  return {model.graph().names(), renumbered(pattern.arrows()), renumbered(pattern.undirected())};
}

std::vector<VertexId> variables_asked_about(const Experiment& experiment) {
  std::vector<VertexId> asked = outcome_variables(experiment.outcome);
  for (const Conditions& arm : experiment.arms()) {
    for (const Setting& setting : arm.given) asked.push_back(setting.variable);
    for (const Likelihood& likelihood : arm.likelihoods) asked.push_back(likelihood.variable);
    for (const Potential& rule : arm.policy)
      asked.insert(asked.end(), rule.tail.begin(), rule.tail.end());
  }
  return asked;
}

/// Row-major, the index over `part` of a setting of `whole`, which has all of its variables.
std::uint64_t index_within(const Model& model, std::span<const VertexId> part,
                           std::span<const VertexId> whole, std::uint64_t index) {
  std::vector<std::uint64_t> states(whole.size());
  for (std::size_t i = whole.size(); i-- > 0; index /= model.state_count(whole[i])) {
    states[i] = index % model.state_count(whole[i]);
  }
  std::uint64_t within = 0;
  for (const VertexId v : part) {
    within = within * model.state_count(v) + states[std::ranges::find(whole, v) - whole.begin()];
  }
  return within;
}

/// What the data show of a variable under its parents in another DAG; `joint` is their table. The
/// record has no counts, so a setting is unseen if the fit lists part of it as unseen, or gives it
/// less than half a row beyond the prior's share.
ComponentFit fit_under_parents(const Model& fitted, const Potential& joint) {
  const FitRecord& record = *fitted.fit_record();
  const auto is_parent = [&](VertexId v) { return std::ranges::count(joint.tail, v) > 0; };
  // Otherwise a setting may be unseen only together with the members of the fit that lists it.
  const bool is_complete = record.incomplete_rows == 0 && record.interventional_rows == 0;
  std::vector<const ComponentFit*> parts;
  for (const ComponentFit& fit : record.components) {
    if (!std::ranges::all_of(fit.parents, is_parent)) continue;
    const bool is_own = fit.members == joint.head;
    if (is_own && fit.parents.size() == joint.tail.size()) return fit;
    if (is_complete || is_own || std::ranges::any_of(fit.members, is_parent)) parts.push_back(&fit);
  }
  ComponentFit found{joint.head, joint.tail};
  const std::size_t states = fitted.state_count(joint.head[0]);
  const std::size_t settings = joint.table.size() / states;
  for (std::size_t i = 0; i < settings; ++i) {
    const auto row = std::span(joint.table).subspan(i * states, states);
    const double rows = (record.rows + record.prior) * std::reduce(row.begin(), row.end());
    const auto lacks_it = [&](const ComponentFit* fit) {
      return std::ranges::binary_search(fit->unseen,
                                        index_within(fitted, fit->parents, joint.tail, i));
    };
    if (rows < 0.5 + record.prior / static_cast<double>(settings) ||
        std::ranges::any_of(parts, lacks_it)) {
      found.unseen.push_back(i);
    }
  }
  return found;
}

std::optional<Edge> edge_deciding(const ClassMember& member, const Experiment& experiment) {
  for (const Conditions& arm : experiment.arms()) {
    std::vector<VertexId> cut = governed_by(arm.policy);
    std::vector<VertexId> shifted;
    for (const Setting& setting : arm.intervention) cut.push_back(setting.variable);
    shifted.reserve(arm.shifts.size());
    for (const Shift& shift : arm.shifts) shifted.push_back(shift.setting.variable);
    const auto edge = deciding_edge(member.structure.outline(), member.undecided,
                                    variables_asked_about(experiment), cut, shifted);
    if (edge) return edge;
  }
  return std::nullopt;
}

EffectReport joined_reports(std::size_t count, EffectReport joined, const Progress& progress,
                            const std::function<EffectReport(std::size_t)>& report_on) {
  Reporter reporter(progress, "trying each orientation");
  for (std::size_t i = 0; i < count; ++i) {
    reporter.report(static_cast<double>(i) / static_cast<double>(count));
    EffectReport one = report_on(i);
    if (joined.effects.empty()) {
      joined = std::move(one);
      continue;
    }
    joined.is_determined &=
        effects_agree(joined.effects[0], one.effects[0], agreement_tolerance(one.labels),
                      is_measured(one.labels, one.experiment.outcome));
    joined.effects.push_back(std::move(one.effects[0]));
    merge_gaps(joined.gaps, one.gaps);
    for (std::string& note : one.notes) {
      if (std::ranges::count(joined.notes, note) == 0) joined.notes.push_back(std::move(note));
    }
  }
  return joined;
}

}  // namespace

Engine factorised_by(const Hypergraph& dag, std::span<const VertexId> asked, const Engine& engine,
                     const QueryOptions& options) {
  const Model& model = engine.model();
  const FitRecord* record = model.fit_record();
  const Components anterior = anterior_components(dag, asked, flags_of(dag, {}));
  std::vector<Potential> potentials;
  std::vector<ComponentFit> fits;
  for (const VertexId variable : anterior.members.values()) {
    const std::vector<VertexId> parents = dag.parents(dag.component_of(variable));
    if (model.is_measurement(variable)) {
      potentials.push_back(regression_on(engine, variable, parents, options));
      continue;
    }
    Potential& joint = potentials.emplace_back(Potential{parents, {variable}, {}});
    if (!measurements_among(model, parents).empty()) break;  // The new model refuses that.
    std::vector<VertexId> family = parents;
    family.push_back(variable);
    joint.table = engine.joint(family, {}, options).probabilities;
    if (record != nullptr) fits.push_back(fit_under_parents(model, joint));
  }
  const std::vector<bool> is_anterior = flags_of(dag, anterior.members.values());
  for (const VertexId variable : measurements_among(model, all_variables(model))) {
    if (!is_anterior[variable])
      potentials.push_back(linear_mechanism(variable, {}, {}, std::array{0.0}, 1));
  }
  const Model factorised(variables_of(model), std::move(potentials));
  if (record == nullptr) return Engine(factorised);
  return Engine(factorised.with_record({.state_totals = record->state_totals,
                                        .components = std::move(fits),
                                        .set_since = record->set_since,
                                        .measurements = record->measurements}));
}

void require_exact_for_pattern(const EffectOptions& options) {
  if (!options.sampling) return;
  throw InputError(
      "sampling cannot tell whether a pattern's DAGs agree; give one DAG, or use the exact method");
}

void require_no_treated_copy(const Model& fitted, std::span<const Edge> undecided,
                             const Experiment& experiment) {
  refuse_copy(fitted, deciding_copy(fitted, undecided, variables_asked_about(experiment),
                                    treated_variables(experiment)));
}

EffectReport report_on_pattern(const Pattern& pattern, const Model& labels,
                               const Experiment& experiment, const Progress& progress,
                               const std::function<EffectReport(const Structure& dag)>& report_on) {
  require_policy_reads_earlier(pattern, experiment.treated.policy);
  require_policy_reads_earlier(pattern, experiment.baseline.policy);
  auto orientations = local_orientations(pattern, treated_variables(experiment), progress);
  return joined_reports(orientations.size(), {labels, experiment}, progress, [&](std::size_t i) {
    EffectReport one =
        report_on(Structure(Statements{pattern.names(), std::move(orientations[i].dag)}));
    one.effects[0].orientation = std::move(orientations[i].arrows);
    return one;
  });
}

EffectReport report_on_lines(const ClassMember& member, const Model& labels,
                             const Experiment& experiment, const Progress& progress,
                             const std::function<EffectReport(const Structure&)>& report_on) {
  const std::optional<Edge> edge = edge_deciding(member, experiment);
  if (!edge) return report_on(member.structure);
  const auto members = local_members(member, treated_variables(experiment), progress);
  if (members.size() == 1) {
    throw NoAnswerError(fmt::format(
        "the effect is undetermined: it depends on the undecided edge between '{}' and '{}', and "
        "no equivalent structure directs it. If it is mutual influence, learn with 'blocks' or "
        "'mutual'",
        member.names()[edge->first], member.names()[edge->second]));
  }
  EffectReport report =
      joined_reports(members.size(), {labels, experiment}, progress, [&](std::size_t i) {
        EffectReport one = report_on(members[i].structure);
        one.effects[0].orientation = members[i].arrows;
        return one;
      });
  report.notes.emplace_back(
      "Each row names the new parents of the treatment's component, within which edges are mutual "
      "influence");
  return report;
}

EffectReport report_effect(const Engine& engine, const Experiment& experiment,
                           const EffectOptions& options) {
  const FitRecord* record = engine.model().fit_record();
  if (record != nullptr && !record->undecided.empty() && record->set_since.empty()) {
    const ClassMember member{Structure(engine.model().graph()), record->undecided};
    if (is_dag(member) && edge_deciding(member, experiment)) {
      return report_effect(engine, pattern_of(member), experiment, options);
    }
  }
  return report_on_model(engine, experiment, options);
}

EffectReport report_effect(const Engine& engine, const Pattern& pattern,
                           const Experiment& experiment, const EffectOptions& options) {
  require_exact_for_pattern(options);
  const Model& model = engine.model();
  const FitRecord* record = model.fit_record();
  if (record != nullptr && !record->hidden.empty()) {
    throw InputError(
        fmt::format("a pattern has no hidden variables, and this model's fit hid {}; give the data",
                    listed(model.graph().names(), record->hidden)));
  }
  const std::vector<VertexId> asked = variables_asked_about(experiment);
  engine.marginals({}, {.given = experiment.given, .likelihoods = experiment.likelihoods},
                   options.query);
  const auto report_on = [&](const Structure& dag) {
    const auto reading = [&](const Engine& fitted, const QueryOptions& own) {
      return factorised_by(dag.outline(), asked, fitted, own);
    };
    try {
      return report_on_model(engine, experiment, options, reading);
    } catch (const NoAnswerError&) {
      throw NoAnswerError(
          "in one of the pattern's DAGs, the effect depends on states that never occur together in "
          "the model or a resample, so it is not determined; a fit with a prior avoids that");
    }
  };
  const Pattern renumbered = renumbered_for(model, pattern);
  require_no_treated_copy(model, renumbered.undirected(), experiment);
  return report_on_pattern(renumbered, model, experiment, options.query.progress, report_on);
}

Pattern required_cpdag(const Structure& structure, const Progress& progress) {
  if (std::optional<Pattern> pattern = cpdag(structure, progress)) return std::move(*pattern);
  throw NoAnswerError("no DAG is Markov equivalent to this structure, so it has no CPDAG");
}

}  // namespace hyperdo
