#include "hyperdo/view/effect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/view/samples.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/sampling.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;
using view::Cells;
using view::Grid;

constexpr std::array<std::string_view, 5> kMeasureKeys{"treated", "baseline", "difference", "ratio",
                                                       "odds_ratio"};

std::string measure_text(double value) {
  if (std::isnan(value)) return "undefined";
  return (value < 0 ? "-" : "") + format_probability(std::abs(value));
}

std::string span_text(double lower, double upper) {
  return std::isnan(lower) ? "undefined"
                           : fmt::format("{} to {}", measure_text(lower), measure_text(upper));
}

std::string span_text(const ContrastRange& range, std::size_t measure) {
  return span_text(range.lower.numbers()[measure], range.upper.numbers()[measure]);
}

std::string arm_label(const EffectReport& report, const Conditions& arm) {
  return arm.intervenes() ? describe_intervention(report.labels, arm) : "no intervention";
}

bool is_sum_score(const EffectReport& report) {
  const Outcome& outcome = report.experiment.outcome;
  return !is_measured(report.labels, outcome) && outcome_variables(outcome).size() > 1;
}

/// The measurement, if the arms differ only by one unit of it.
std::optional<VertexId> unit_treatment(const EffectReport& report) {
  const Conditions& treated = report.experiment.treated;
  const Conditions& baseline = report.experiment.baseline;
  if (treated.intervention.size() != 1 || baseline.intervention.size() != 1 ||
      changes_mechanisms(treated) || changes_mechanisms(baseline)) {
    return std::nullopt;
  }
  const Setting& more = treated.intervention[0];
  const Setting& less = baseline.intervention[0];
  if (more.variable != less.variable || more.value - less.value != 1) return std::nullopt;
  return more.variable;
}

std::string interval_title(const EffectReport& report) {
  return fmt::format("{:.6g}% interval", 100 * report.level);
}

/// A row for each measure. Without an intervention there is only the expectation.
Grid measure_grid(const EffectReport& report) {
  const Experiment& experiment = report.experiment;
  std::vector<Cells> rows{{arm_label(report, experiment.treated)},
                          {arm_label(report, experiment.baseline)},
                          {"difference"},
                          {"ratio"},
                          {"odds ratio"}};
  if (is_sum_score(report)) rows.pop_back();
  if (is_measured(report.labels, experiment.outcome)) rows.resize(3);
  const bool is_contrast = !treated_variables(experiment).empty();
  if (!is_contrast) rows.resize(1);
  std::vector<view::Column> columns{{is_sum_score(report)
                                         ? "expected count"
                                         : describe_outcome(report.labels, experiment.outcome)}};
  const auto add = [&](std::string title, const auto& cell) {
    columns.push_back({std::move(title), true});
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(cell(i));
  };
  const auto add_measured = [&](std::string title, const MeasuredContrast& measured) {
    add(std::move(title), [&](std::size_t i) { return measure_text(measured.value.numbers()[i]); });
    if (!measured.interval) return;
    add(interval_title(report),
        [range = *measured.interval](std::size_t i) { return span_text(range, i); });
  };
  if (report.is_determined) {
    add_measured(is_contrast ? "causal" : "value", report.effects[0].contrast);
  } else {
    add("causal range", [range = report.range()](std::size_t i) { return span_text(range, i); });
  }
  if (report.sampling) {
    view::add_sampling_columns(columns);
    for (std::size_t i = 0; i < rows.size(); ++i)
      view::add_sampling_cells(rows[i], report.sampling->means[i]);
  }
  if (report.observed && is_contrast) add_measured("observed", *report.observed);
  return view::grid_of_rows(std::move(columns), std::move(rows));
}

std::string orientation_text(const EffectReport& report, std::span<const Edge> arrows) {
  if (arrows.empty()) return "none";
  std::vector<std::string> words;
  for (const auto [from, to] : arrows) {
    words.push_back(view::symbol(report.labels.name(from)) + " -> " +
                    view::symbol(report.labels.name(to)));
  }
  return view::joined(words, "; ");
}

Grid orientation_grid(const EffectReport& report) {
  std::vector<view::Column> columns{
      {"if"}, {"treated", true}, {"baseline", true}, {"difference", true}};
  if (report.resamples > 0) columns.push_back({interval_title(report), true});
  const auto row = [&report](std::size_t i) {
    const auto& [value, interval] = report.effects[i].contrast;
    Cells cells{orientation_text(report, report.effects[i].orientation),
                measure_text(value.treated), measure_text(value.baseline),
                measure_text(value.difference)};
    if (interval)
      cells.push_back(span_text(interval->lower.difference, interval->upper.difference));
    return cells;
  };
  return {std::move(columns), report.effects.size(), row};
}

Grid distribution_grid(const EffectReport& report) {
  const auto& intervals = report.effects[0].distribution_intervals;
  const bool has_intervals = report.is_determined && intervals[0].resamples > 0;
  const std::size_t arms = treated_variables(report.experiment).empty() ? 1 : 2;
  std::vector<view::Column> columns{{"count", true}};
  for (std::size_t arm = 0; arm < arms; ++arm) {
    columns.push_back({arm_label(report, report.experiment.arms()[arm]), true});
    if (has_intervals) columns.push_back({interval_title(report), true});
  }
  const auto row = [&report, &intervals, has_intervals, arms](std::size_t count) {
    Cells cells{std::to_string(count)};
    for (std::size_t arm = 0; arm < arms; ++arm) {
      const auto chance = [&](const PossibleEffect& each) {
        return each.distributions[arm][count];
      };
      cells.push_back(
          report.is_determined
              ? measure_text(chance(report.effects[0]))
              : span_text(chance(*std::ranges::min_element(report.effects, {}, chance)),
                          chance(*std::ranges::max_element(report.effects, {}, chance))));
      if (has_intervals)
        cells.push_back(span_text(intervals[arm].lower[count], intervals[arm].upper[count]));
    }
    return cells;
  };
  return {std::move(columns), report.effects[0].distributions[0].size(), row};
}

std::vector<std::string> effect_notes(const EffectReport& report) {
  const Model& labels = report.labels;
  const Experiment& experiment = report.experiment;
  std::vector<std::string> notes;
  if (!report.is_determined) {
    notes.emplace_back(
        "The effect is undetermined: it depends on directions that the pattern leaves unknown");
  } else if (report.effects.size() > 1) {
    notes.push_back(fmt::format("All {} ways to direct the edges at the treatment give this effect",
                                report.effects.size()));
  }
  if (const auto variable = unit_treatment(report)) {
    notes.push_back("The difference is the effect of one unit of " + labels.name(*variable));
  }
  if (is_sum_score(report)) notes.push_back("Counted: " + describe(labels, experiment.outcome));
  if (!experiment.given.empty()) notes.push_back("Subgroup: " + describe(labels, experiment.given));
  for (const Likelihood& likelihood : experiment.likelihoods) {
    notes.push_back("Subgroup: weighted by a likelihood on " + labels.name(likelihood.variable));
  }
  if (report.sampling) notes.push_back(view::sampling_note(report.sampling->summary));
  for (const std::string& formula : report.formulas) notes.push_back("Formula: " + formula);
  notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  Support support{report.gaps};
  if (report.resamples > 0) support.intervals = {report.level, report.resamples};
  const std::string_view method =
      report.is_bayesian_bootstrap ? "Bayesian bootstrap" : "percentile bootstrap";
  for (std::string& note : view::support_notes(support, /*are_widened=*/true, method))
    notes.push_back(std::move(note));
  return notes;
}

template <class Render>
std::string rendered_effect(const EffectReport& report, std::size_t max_rows, Render render) {
  std::vector<std::string> parts{render(measure_grid(report), kAllRows)};
  if (!report.is_determined) parts.push_back(render(orientation_grid(report), max_rows));
  if (!report.effects[0].distributions[0].empty())
    parts.push_back(render(distribution_grid(report), max_rows));
  const Grid notes{.notes = effect_notes(report)};
  if (!notes.notes.empty()) parts.push_back(render(notes, kAllRows));
  return view::joined(parts, "\n\n");
}

std::vector<json::Member> contrast_members(const Contrast& contrast) {
  std::vector<json::Member> members;
  members.reserve(kMeasureKeys.size());
  for (std::size_t i = 0; i < kMeasureKeys.size(); ++i) {
    members.emplace_back(kMeasureKeys[i], json::number(contrast.numbers()[i]));
  }
  return members;
}

std::string range_json(const ContrastRange& range) {
  return json::object({{"lower", json::object(contrast_members(range.lower))},
                       {"upper", json::object(contrast_members(range.upper))}});
}

std::vector<json::Member> measured_members(const MeasuredContrast& measured) {
  std::vector<json::Member> members = contrast_members(measured.value);
  members.emplace_back("interval", measured.interval ? range_json(*measured.interval) : "null");
  return members;
}

std::vector<json::Member> possible_members(const PossibleEffect& possible) {
  std::vector<json::Member> lists;
  const auto add = [&](std::string_view key, const std::vector<double>& chances) {
    if (chances.empty()) return;
    lists.emplace_back(
        key, json::array(chances.size(), [&](std::size_t k) { return json::number(chances[k]); }));
  };
  const auto& [treated, baseline] = possible.distribution_intervals;
  add("treated", possible.distributions[0]);
  add("treated_lower", treated.lower);
  add("treated_upper", treated.upper);
  add("baseline", possible.distributions[1]);
  add("baseline_lower", baseline.lower);
  add("baseline_upper", baseline.upper);
  std::vector<json::Member> members = measured_members(possible.contrast);
  members.emplace_back("distribution", lists.empty() ? "null" : json::object(lists));
  return members;
}

std::string orientation_json(const Model& labels, const PossibleEffect& possible) {
  std::vector<json::Member> members = possible_members(possible);
  members.emplace_back("arrows", json::edges(labels.graph().names(), possible.orientation));
  return json::object(members);
}

/// The summary, and each measure's error and diagnostics.
std::string effect_sampling_json(const Sampling& sampling) {
  std::vector<json::Member> members{{"summary", to_json(sampling.summary)}};
  for (std::size_t i = 0; i < kMeasureKeys.size(); ++i) {
    std::vector<json::Member> own;
    view::add_sampling_members(own, sampling.means[i]);
    members.emplace_back(kMeasureKeys[i], json::object(own));
  }
  return json::object(members);
}

}  // namespace

std::string to_text(const EffectReport& report, std::size_t max_rows) {
  return rendered_effect(report, max_rows, view::render_text);
}

std::string to_html(const EffectReport& report, std::size_t max_rows) {
  return rendered_effect(report, max_rows, view::render_html);
}

std::string to_json(const EffectReport& report) {
  const Experiment& experiment = report.experiment;
  const auto orientation = [&](std::size_t i) {
    return orientation_json(report.labels, report.effects[i]);
  };
  std::vector<json::Member> members =
      possible_members(report.is_determined ? report.effects[0] : PossibleEffect());
  members.insert(
      members.end(),
      {{"observed", report.observed ? json::object(measured_members(*report.observed)) : "null"},
       {"determined", report.is_determined ? "true" : "false"},
       {"range", range_json(report.range())},
       {"orientations",
        json::array(report.effects.size() > 1 ? report.effects.size() : 0, orientation)},
       {"outcome", json::string(describe_outcome(report.labels, experiment.outcome))},
       {"measured", is_measured(report.labels, experiment.outcome) ? "true" : "false"},
       {"arms", json::strings(std::array{arm_label(report, experiment.treated),
                                         arm_label(report, experiment.baseline)})},
       {"level", json::number(report.level)},
       {"resamples", std::to_string(report.resamples)},
       {"sampling", report.sampling ? effect_sampling_json(*report.sampling) : "null"},
       {"formulas", json::strings(report.formulas)},
       {"data_gaps", view::gaps_json(report.gaps)},
       {"notes", json::strings(effect_notes(report))}});
  return json::object(members);
}

}  // namespace hyperdo
