#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/effect_parts.hpp"
#include "data/moments.hpp"
#include "hyperdo/analysis/estimate.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "learn/regimes.hpp"

namespace hyperdo {
namespace {

MeasuredContrast measured_from(const SampleMean& treated, const SampleMean& baseline,
                               const EffectReport& report) {
  const auto between = [&](double first, double second) {
    return contrast(report.experiment.outcome, {first, 1 - first}, {second, 1 - second});
  };
  MeasuredContrast measured{between(treated.value, baseline.value)};
  if (report.resamples == 0) return measured;
  std::vector<Contrast> resampled(report.resamples);
  std::ranges::transform(treated.replicates, baseline.replicates, resampled.begin(), between);
  measured.interval = percentile_range(resampled, report.level);
  return measured;
}

/// What keeps a formula from answering, if anything does.
std::string_view beyond_formulas(const Study& study, const Experiment& experiment,
                                 const EffectOptions& options) {
  if (changes_mechanisms(experiment.treated) || changes_mechanisms(experiment.baseline)) {
    return "a shift or a policy";
  }
  if (!experiment.likelihoods.empty()) return "uncertain evidence";
  if (options.sampling) return "the method of sampling";
  if (study.fit.intervened) return "a column of interventions";
  return options.distribution ? "a score's distribution" : "";
}

EffectReport report_by_formula(const Study& study, const Structure& structure,
                               const Experiment& experiment, const EffectOptions& options) {
  EffectReport report = start_report(study.labels, experiment, options, study.fit.bootstrap);
  const Progress& progress = options.query.progress;
  const std::array arms{experiment.treated.intervention, experiment.baseline.intervention};
  Estimates found = estimate_arms(read_sample(structure, source_of(study.counts), {}, progress),
                                  experiment.outcome, arms, experiment.given,
                                  {report.resamples, study.fit.seed, progress});
  const auto& [treated, treated_seen] = found.arms[0];
  const auto& [baseline, baseline_seen] = found.arms[1];
  report.effects.push_back({{}, measured_from(treated, baseline, report)});
  if (treated_seen && baseline_seen)
    report.observed = measured_from(*treated_seen, *baseline_seen, report);
  report.is_bayesian_bootstrap = true;
  report.formulas = std::move(found.formulas);
  report.notes = std::move(found.notes);
  note_affected_subgroup(report, structure.outline());
  return report;
}

/// No model has a measurement that acts on a category, as age may on a treatment.
bool has_measured_cause_of_category(const Model& labels, const Hypergraph& graph) {
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (!categories_among(labels, graph.head(edge)).empty() &&
        !measurements_among(labels, graph.tail(edge)).empty())
      return true;
  }
  return false;
}

/// A row that sets one end of an edge tells the edge's direction, and then the pattern's DAGs do
/// not fit the data equally well.
void require_directed_where_set(const Pattern& pattern, std::span<const std::string> cells) {
  const Pattern closed = apply_meek_rules(pattern);
  for (const std::string& cell : cells) {
    const std::vector<VertexId> set = intervened_in(cell, pattern.names());
    for (const auto [first, second] : closed.undirected()) {
      if (std::ranges::count(set, first) == std::ranges::count(set, second)) continue;
      throw InputError(fmt::format(
          "the rows that set {} can tell the direction of {} - {}; direct that edge in the pattern",
          cell, pattern.names()[first], pattern.names()[second]));
    }
  }
}

}  // namespace

Study read_study(StructureOrPattern graph, const DataSource& data, FitOptions options) {
  const Statements said = statements_of(graph);
  if (const auto* member = std::get_if<ClassMember>(&graph); member != nullptr && is_dag(*member)) {
    graph = pattern_of(*member);
  }
  std::vector<Variable> variables;
  std::vector<VertexId> observed;
  Selection selection{.columns = {}, .weight = std::exchange(options.weight, {})};
  for (VertexId vertex; vertex < said.vertices.size(); ++vertex) {
    variables.push_back({said.vertices[vertex], {"(hidden)"}});
    if (std::ranges::count(said.hidden, vertex) > 0) continue;
    observed.push_back(vertex);
    selection.columns.push_back({said.vertices[vertex]});
    if (vertex < said.states.size()) selection.columns.back().states = said.states[vertex];
    if (options.family == Family::kGaussian) selection.columns.back().kind = ColumnKind::kEither;
  }
  if (observed.empty()) {
    throw InputError("no vertex is observed; write statements such as 'a -> b' about the columns");
  }
  select_interventions(selection, options.intervened, said.vertices);
  Dataset counts = read_counts(data, selection, options.progress);
  options.progress = {};
  std::vector<Potential> means;
  for (std::size_t column = 0; column < observed.size(); ++column) {
    Variable& variable = variables[observed[column]];
    variable = {variable.name, counts.states[column], counts.rows.is_measurement(column)};
    if (column < counts.cuts.size()) variable.cuts = counts.cuts[column];
    const Moments moments =
        variable.is_measurement ? moments_of(counts.rows, {&column, 1}) : Moments();
    if (variable.states.empty() && moments.weight == 0) {
      throw InputError(fmt::format("the column '{}' has no values; give some rows that have them",
                                   counts.names[column]));
    }
    if (variable.is_measurement)
      means.push_back(linear_mechanism(observed[column], {}, {}, moments.means, 1));
  }
  return {std::move(graph),
          {std::move(variables), std::move(means)},
          std::move(counts),
          std::move(options)};
}

EffectReport report_effect(const Study& study, const Experiment& experiment,
                           const EffectOptions& options) {
  FitOptions fitting = study.fit;
  fitting.progress = options.query.progress;
  fitting.bootstrap = start_report(study.labels, experiment, options, fitting.bootstrap).resamples;
  const DataSource source = source_of(study.counts);
  std::span<const Edge> undecided;
  const std::string_view obstacle = beyond_formulas(study, experiment, options);
  const auto fit_and_report = [&](const Structure& structure) {
    if (obstacle.empty() && is_measured(study.labels, experiment.outcome) &&
        has_measured_cause_of_category(study.labels, structure.outline())) {
      return report_by_regression(study, structure, experiment, fitting, options);
    }
    const Engine fitted(fit(structure, source, fitting));
    require_no_treated_copy(fitted.model(), undecided, experiment);
    return report_effect(fitted, experiment, options);
  };
  if (const auto* pattern = std::get_if<Pattern>(&study.graph)) {
    require_exact_for_pattern(options);
    if (fitting.intervened) require_directed_where_set(*pattern, study.counts.states.back());
    if (fitting.max_order) {
      throw InputError(
          "with a largest order, a pattern's DAGs do not fit equally well; leave it out");
    }
    undecided = pattern->undirected();
    return report_on_pattern(*pattern, study.labels, experiment, fitting.progress, fit_and_report);
  }
  if (const auto* member = std::get_if<ClassMember>(&study.graph)) {
    require_exact_for_pattern(options);
    undecided = member->undecided;
    return report_on_lines(*member, study.labels, experiment, fitting.progress, fit_and_report);
  }
  const auto& structure = std::get<Structure>(study.graph);
  const Statements& said = structure.statements();
  if (said.hidden.empty() && said.confounded.empty()) return fit_and_report(structure);
  if (study.labels.has_measurements()) {
    if (obstacle.empty())
      return report_by_regression(study, structure, experiment, fitting, options);
    throw InputError(fmt::format(
        "with measurements and hidden causes, an effect comes from a regression, and that does not "
        "take {}; leave it out",
        obstacle));
  }
  if (obstacle.empty()) return report_by_formula(study, structure, experiment, options);
  if (said.confounded.empty()) return fit_and_report(structure);
  throw InputError(fmt::format(
      "with '<->', an effect comes from a formula, and that does not take {0}. Leave it out, or "
      "name the hidden cause and its states: 'hidden u; u: a, b; u -> {1}; u -> {2}'",
      obstacle, said.vertices[said.confounded[0].first], said.vertices[said.confounded[0].second]));
}

}  // namespace hyperdo
