#include "hyperdo/analysis/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "analysis/attempt.hpp"
#include "analysis/report_defaults.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/structure.hpp"

namespace hyperdo {
namespace {

/// The usual settings, but for a lone outcome's and for each measurement's middle one.
std::vector<Setting> report_candidates(const Model& model, const Outcome& outcome,
                                       std::span<const Setting> usual) {
  const std::vector<VertexId> counted = outcome_variables(outcome);
  std::vector<Setting> candidates;
  for (std::size_t i = 0; i < usual.size(); ++i) {
    const VertexId variable = usual[i].variable;
    const bool is_middle = model.is_measurement(variable) && i > 0 && i + 1 < usual.size() &&
                           usual[i - 1].variable == usual[i + 1].variable;
    if (!is_middle && counted != std::vector{variable}) candidates.push_back(usual[i]);
  }
  return candidates;
}

Finding<SupportedRanking> rank_for_report(const Engine& engine, RankQuestion question,
                                          const ReportOptions& options) {
  if (question.candidates.empty()) return {{}, "no variable but the outcome has values to try"};
  return attempt([&] {
    Ranking ranking = rank(engine, question, options.query);
    std::optional<double> level = options.level;
    if (!level && !options.skips_intervals) level = default_rank_level(engine.model());
    RankSupport support = support_for(engine, question, ranking, level, options.query);
    return SupportedRanking{std::move(question), std::move(ranking), std::move(support)};
  });
}

std::size_t affordable_interventions(const Engine& engine, const Outlook& baseline,
                                     const QueryOptions& options) {
  constexpr double kFewest = 2;
  const std::vector<VertexId> observed = observed_variables(engine.model());
  double numbers = 0;
  for (const VertexId variable : observed) {
    numbers += static_cast<double>(std::max<std::size_t>(2, engine.model().state_count(variable)));
  }
  const double operations =
      baseline.has_answer ? engine.cost(Question::kMarginals, observed, {}, options).operations : 0;
  return static_cast<std::size_t>(std::max(
      kFewest, std::min(kMostReportNumbers / numbers, kMostReportOperations / (1 + operations))));
}

/// The arms, and then whole variables by their influence, up to `most`.
std::vector<Setting> settings_to_offer(std::vector<Setting> settings, std::size_t most,
                                       const Experiment& experiment,
                                       std::span<const Influence> influences) {
  const std::vector<VertexId> treated = treated_variables(experiment);
  const auto priority = [&](const Setting& setting) {
    const bool is_arm = std::ranges::count(experiment.treated.intervention, setting) +
                            std::ranges::count(experiment.baseline.intervention, setting) >
                        0;
    const Influence& influence = influences[setting.variable];
    return std::tuple(is_arm, std::ranges::count(treated, setting.variable), influence.strength(),
                      std::size_t{setting.variable},
                      setting == influence.best || setting == influence.worst);
  };
  if (most < settings.size()) {
    std::ranges::stable_sort(settings, std::greater(), priority);
    settings.resize(most);
  }
  std::ranges::sort(settings, {}, [](const Setting& setting) {
    return std::tuple<std::size_t, std::size_t, double>(setting.variable, setting.state,
                                                        setting.value);
  });
  return settings;
}

/// A measurement's arms may lie at other values than the usual ones.
void add_measured_arms(std::vector<Setting>& settings, const Model& model,
                       const Experiment& experiment) {
  for (const Conditions* arm : {&experiment.treated, &experiment.baseline}) {
    for (const Setting& setting : arm->intervention) {
      if (model.is_measurement(setting.variable) && std::ranges::count(settings, setting) == 0) {
        settings.push_back(setting);
      }
    }
  }
}

void check_report_options(const Model& model, const ReportOptions& options) {
  if (!options.outcome.empty()) check_outcome(model, options.outcome);
  for (const VertexId variable : options.treatments) require_known(model, variable);
  checked_intervention(model, options.treated);
  for (const Setting& setting : checked_intervention(model, options.versus)) {
    if (std::ranges::count(options.treatments, setting.variable) == 0 &&
        std::ranges::count(options.treated, setting.variable, &Setting::variable) == 0) {
      throw InputError(fmt::format("versus sets '{}', which is no treatment; name it as one too",
                                   model.name(setting.variable)));
    }
  }
  const FitRecord* record = model.fit_record();
  if (options.level) {
    require_resamples(record != nullptr ? record->resamples.size() : 0, *options.level);
  }
  if (observed_variables(model).empty()) {
    throw InputError("the model has no observed variable, so there is nothing to report");
  }
}

}  // namespace

Report make_report(const Engine& engine, const ReportOptions& options) {
  const Model& model = engine.model();
  const QueryOptions& query = options.query;
  check_report_options(model, options);
  Report report{.model = model,
                .title = options.title,
                .chose_outcome = options.outcome.empty(),
                .chose_treatment = options.treatments.empty() && options.treated.empty(),
                .checks = {{}, "no data were given to test the implied independences on"}};
  if (options.data) {
    DataCheckOptions own = options.check;
    own.variables = variables_of(model);
    own.progress = query.progress;
    report.checks = attempt([&] { return check(structure_of(model), *options.data, own); });
  }

  const Outcome outcome = report.chose_outcome ? default_outcome(model) : options.outcome;
  report.baseline = baseline_outlook(engine, outcome, query);
  std::vector<Setting> settings = usual_settings(model, report.baseline);
  report.ranked = rank_for_report(engine,
                                  {.outcome = outcome,
                                   .candidates = report_candidates(model, outcome, settings),
                                   .lowest = options.lowest},
                                  options);

  const std::vector<Influence> influences = influences_on(model, outcome, report.ranked);
  report.experiment = experiment_for(model, outcome, options, settings, influences);
  if (report.experiment.treated.intervenes()) {
    const EffectOptions own{
        .level = options.level, .skips_intervals = options.skips_intervals, .query = query};
    report.effect = attempt([&] { return report_effect(engine, report.experiment, own); });
  } else {
    report.effect.reason = "no variable but the outcome can be set to two values";
  }

  add_measured_arms(settings, model, report.experiment);
  report.possible_interventions = settings.size();
  const std::size_t most = options.max_interventions
                               ? *options.max_interventions
                               : affordable_interventions(engine, report.baseline, query);
  report.interventions = done_and_seen(
      engine, outcome, report.baseline,
      settings_to_offer(std::move(settings), most, report.experiment, influences), query);
  return report;
}

}  // namespace hyperdo
