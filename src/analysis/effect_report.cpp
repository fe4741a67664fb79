#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/data_gaps.hpp"
#include "analysis/effect_parts.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/causal/score.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

Contrast contrast_from(std::span<const double> numbers) {
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

/// `ends(values)` gives the range of one measure.
template <class Ends>
ContrastRange range_of_each(std::span<const Contrast> contrasts, Ends ends) {
  auto lower = Contrast().numbers();
  auto upper = lower;
  for (std::size_t measure = 0; measure < lower.size(); ++measure) {
    std::vector<double> values;
    for (const Contrast& each : contrasts) values.push_back(each.numbers()[measure]);
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) continue;
    std::tie(lower[measure], upper[measure]) = ends(std::move(values));
  }
  return {contrast_from(lower), contrast_from(upper)};
}

/// It is given only for comparison, so it never keeps the effect from being reported.
std::optional<Contrast> affordable_association(const Engine& engine, const Experiment& experiment,
                                               const QueryOptions& options) {
  try {
    return association(engine, experiment, options);
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

/// Every resample repeats the prior where rows are lacking, so each arm's interval grows by as much
/// as the data leave open. The ratios' then follow from the arms' ends.
void widen_for_gaps(std::optional<ContrastRange>& interval, const Engine& engine,
                    const Experiment& experiment, const QueryOptions& options) {
  const auto arms = experiment.arms();
  const double treated = open_expectation(engine, experiment.outcome, arms[0], options);
  const double baseline = open_expectation(engine, experiment.outcome, arms[1], options);
  if (!interval || treated + baseline == 0) return;
  const double most = outcome_limits(engine.model(), experiment.outcome).second;
  const auto within_reach = [&](double mean) {
    if (is_measured(engine.model(), experiment.outcome)) return Expectation{mean, NAN};
    return Expectation{std::clamp(mean, 0.0, most), std::clamp(most - mean, 0.0, most)};
  };
  const auto [lower, upper] = *interval;
  const Contrast least = contrast(experiment.outcome, within_reach(lower.treated - treated),
                                  within_reach(upper.baseline + baseline));
  const Contrast greatest = contrast(experiment.outcome, within_reach(upper.treated + treated),
                                     within_reach(lower.baseline - baseline));
  interval = {{least.treated, greatest.baseline,
               std::max(least.difference, lower.difference - treated - baseline), least.ratio,
               least.odds_ratio},
              {greatest.treated, least.baseline,
               std::min(greatest.difference, upper.difference + treated + baseline), greatest.ratio,
               greatest.odds_ratio}};
}

void add_distribution_intervals(EffectReport& report, const Model& fitted, const Engine& causal,
                                const CausalReading& reading, const QueryOptions& options) {
  const Outcome& outcome = report.experiment.outcome;
  const std::array targets{outcome_variables(outcome)};
  const auto arms = report.experiment.arms();
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    const auto statistic = [&](const Engine& engine, const QueryOptions& own) {
      return score_distribution(reading ? reading(engine, own) : engine, outcome, arms[arm], own);
    };
    Intervals ends = bootstrap_intervals(fitted, statistic, report.level, options);
    const double open = report.gaps ? open_shares(causal, targets, arms[arm], options)[0] : 0;
    for (double& end : ends.lower) end = std::max(0.0, end - open);
    for (double& end : ends.upper) end = std::min(1.0, end + open);
    report.effects[0].distribution_intervals[arm] = std::move(ends);
  }
}

void add_effect_intervals(EffectReport& report, const Model& fitted, const CausalReading& reading,
                          const QueryOptions& options) {
  const auto statistic = [&](const Engine& engine, const QueryOptions& own) {
    const auto causal =
        effect(reading ? reading(engine, own) : engine, report.experiment, own).numbers();
    std::optional<Contrast> seen;
    if (report.observed) seen = affordable_association(engine, report.experiment, own);
    std::vector<double> numbers(causal.begin(), causal.end());
    for (const double number : seen.value_or(Contrast()).numbers()) numbers.push_back(number);
    return numbers;
  };
  std::vector<Contrast> causal;
  std::vector<Contrast> seen;
  for (const std::span<const double> numbers : resampled_values(fitted, statistic, options)) {
    causal.push_back(contrast_from(numbers));
    seen.push_back(contrast_from(numbers.subspan(numbers.size() / 2)));
  }
  report.effects[0].contrast.interval = percentile_range(causal, report.level);
  if (report.observed) report.observed->interval = percentile_range(seen, report.level);
}

void add_sampled_effect(EffectReport& report, const Model& model, const EffectOptions& options) {
  SampleOptions sampling = *options.sampling;
  sampling.query = options.query;
  report.sampling = sampled_effect(model, report.experiment, sampling);
  auto numbers = Contrast().numbers();
  std::ranges::transform(report.sampling->means, numbers.begin(), &SampledMean::value);
  report.effects.push_back({{}, {contrast_from(numbers)}});
}

}  // namespace

ContrastRange EffectReport::range() const {
  std::vector<Contrast> values;
  values.reserve(effects.size());
  for (const PossibleEffect& each : effects) values.push_back(each.contrast.value);
  return range_of_each(values, [](const std::vector<double>& all) {
    return std::pair(std::ranges::min(all), std::ranges::max(all));
  });
}

ContrastRange percentile_range(std::span<const Contrast> resampled, double level) {
  return range_of_each(resampled, [&](std::vector<double> values) {
    return percentile_interval(std::move(values), level);
  });
}

EffectReport start_report(const Model& labels, const Experiment& experiment,
                          const EffectOptions& options, std::size_t resamples) {
  check_outcome(labels, experiment.outcome);
  const std::vector<VertexId> treated = treated_variables(experiment);
  for (const VertexId variable : treated) require_known(labels, variable);
  if (treated.empty() && !options.distribution) {
    throw InputError("nothing is intervened on; name a treatment, or give do, shift or policy");
  }
  EffectReport report{labels, experiment};
  if (options.sampling) {
    if (!options.level && !options.distribution) return report;
    throw InputError(
        "a sampled effect has no bootstrap interval and no distribution; leave those out");
  }
  report.level = options.level.value_or(report.level);
  if (options.level) require_resamples(resamples, report.level);
  if (!options.skips_intervals && static_cast<double>(resamples) >= fewest_resamples(report.level))
    report.resamples = resamples;
  return report;
}

void note_affected_subgroup(EffectReport& report, const Hypergraph& graph) {
  const Experiment& experiment = report.experiment;
  const std::vector<bool> is_treated = flags_of(graph, treated_variables(experiment));
  std::vector<VertexId> affected = outcome_variables(experiment.given);
  for (const Likelihood& likelihood : experiment.likelihoods)
    affected.push_back(likelihood.variable);
  std::erase_if(affected, [&](VertexId seen) {
    const Components anterior = anterior_components(graph, {&seen, 1}, flags_of(graph, {}));
    return std::ranges::none_of(anterior.members.values(),
                                [&](VertexId v) { return is_treated[v]; });
  });
  if (affected.empty()) return;
  report.notes.push_back(fmt::format(
      "The intervention can change {}, so the two arms' subgroups may hold different individuals",
      listed(graph.names(), affected)));
}

void merge_gaps(Gaps& gaps, const Gaps& more) {
  if (!more) gaps.reset();
  if (!gaps || !more) return;
  for (const NamedGap& gap : *more) {
    const auto same = std::ranges::find_if(*gaps, [&](const NamedGap& other) {
      return other.variables == gap.variables && other.example == gap.example;
    });
    if (same == gaps->end()) {
      gaps->push_back(gap);
    } else {
      same->probability = std::max(same->probability, gap.probability);
    }
  }
}

EffectReport report_on_model(const Engine& engine, const Experiment& experiment,
                             const EffectOptions& options, const CausalReading& reading) {
  const FitRecord* record = engine.model().fit_record();
  EffectReport report = start_report(engine.model(), experiment, options,
                                     record != nullptr ? record->resamples.size() : 0);
  const QueryOptions& query = options.query;
  const Engine causal = reading ? reading(engine, query) : engine;
  if (options.sampling) {
    add_sampled_effect(report, causal.model(), options);
  } else {
    report.effects.push_back({{}, {effect(causal, experiment, query)}});
    if (const auto seen = affordable_association(engine, experiment, query))
      report.observed = {*seen};
  }
  PossibleEffect& found = report.effects[0];
  const auto arms = experiment.arms();
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    merge_gaps(report.gaps,
               named_gaps(causal, outcome_variables(experiment.outcome), arms[arm], {}, query));
    if (!options.distribution) continue;
    found.distributions[arm] = score_distribution(causal, experiment.outcome, arms[arm], query);
  }
  note_affected_subgroup(report, causal.model().graph());
  if (report.resamples > 0) {
    add_effect_intervals(report, engine.model(), reading, query);
    if (options.distribution && options.level) {
      add_distribution_intervals(report, engine.model(), causal, reading, query);
    }
    if (report.gaps) widen_for_gaps(found.contrast.interval, causal, experiment, query);
    if (report.gaps && report.observed) {
      widen_for_gaps(report.observed->interval, engine, experiment.merely_seen(), query);
    }
  } else if (record != nullptr && !options.skips_intervals) {
    report.notes.emplace_back(
        options.sampling ? "The errors are those of sampling from the fitted model, not of the fit"
                         : "For intervals, fit with --bootstrap 1000 (bootstrap=1000 in Python)");
  }
  const auto hidden = hidden_in_query(engine.model(), outcome_variables(experiment.outcome), {});
  if (const auto notice = label_notice(engine.model(), hidden)) {
    report.notes.push_back("The outcome was " + *notice);
  }
  if (record != nullptr && !record->converged) {
    report.notes.emplace_back("The fit did not converge, so these numbers may be off");
  }
  return report;
}

}  // namespace hyperdo
