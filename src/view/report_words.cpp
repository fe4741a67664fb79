#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "view/report_parts.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

std::string outcome_name(const Report& report) {
  return describe_outcome(report.model, report.experiment.outcome);
}

std::string effect_finding(const Report& report) {
  const Experiment& experiment = report.experiment;
  if (!experiment.treated.intervenes()) return "";
  const std::string subject = fmt::format("Setting {} rather than {}",
                                          describe(report.model, experiment.treated.intervention),
                                          describe(report.model, experiment.baseline.intervention));
  if (!report.effect.result) {
    return fmt::format("{}: no number can be given for the effect on {}.", subject,
                       outcome_name(report));
  }
  const EffectReport& effect = *report.effect.result;
  const auto change = [&](const Contrast& contrast) {
    return format_outcome(report, contrast.difference, /*has_sign=*/true);
  };
  std::string text = fmt::format("{} changes {} by ", subject, outcome_name(report));
  if (!effect.is_determined) {
    text += fmt::format("between {} and {}, depending on directions that are unknown",
                        change(effect.range().lower), change(effect.range().upper));
  } else {
    const auto& [value, interval] = effect.effects[0].contrast;
    text += change(value);
    if (interval) {
      text += fmt::format(" ({:.6g}% interval {} to {})", 100 * effect.level,
                          change(interval->lower), change(interval->upper));
    }
  }
  if (effect.observed) {
    text += fmt::format(". Where the two are merely seen, they differ by {}",
                        change(effect.observed->value));
  }
  const bool has_gaps = effect.gaps && !effect.gaps->empty();
  return text + (has_gaps ? ". No data support part of this answer." : ".");
}

std::string ranking_finding(const Report& report) {
  if (!report.ranked.result) return "";
  const auto& [question, ranking, support] = *report.ranked.result;
  const std::optional<double> best = ranking.rows[0].expected;
  if (!best) return "";
  const std::string_view among = ranking.rows.back().expected
                                     ? "single interventions"
                                     : "single interventions that have a number";
  if (are_tied(*best, ranking.baseline)) {
    return fmt::format("Among {}, none {} {}.", among, question.lowest ? "lowers" : "raises",
                       outcome_name(report));
  }
  const auto tied = std::ranges::count_if(ranking.rows, [&](const CandidateOutcome& row) {
    return row.expected && are_tied(*row.expected, *best);
  });
  const bool has_gap = !support.gap_probabilities.empty() && support.gap_probabilities[0] > 0;
  return fmt::format("Among {}, {} gives the {} {}{}: {}, against {} if nothing is done.{}", among,
                     describe(report.model, {&ranking.rows[0].candidate, 1}),
                     question.lowest ? "lowest" : "highest", outcome_name(report),
                     tied > 1 ? fmt::format(", tied with {}", counted(tied - 1, "other")) : "",
                     format_outcome(report, *best), format_outcome(report, ranking.baseline),
                     has_gap ? " No data support part of this answer." : "");
}

std::string check_finding(const Report& report) {
  if (!report.checks.result) return "";
  const std::vector<TestedStatement>& tests = report.checks.result->tests;
  const std::size_t informative =
      std::ranges::count_if(tests, &IndependenceTest::is_informative, &TestedStatement::test);
  if (informative == 0) return "The structure implies no independence that the data can test.";
  const auto rejected = std::ranges::count(tests, true, &TestedStatement::is_rejected);
  return fmt::format("The data reject {} of {}{}.", rejected,
                     counted(informative, "implied independence"),
                     rejected > 0 ? ", so the structure is in doubt, and these numbers too" : "");
}

}  // namespace

Ranked<Ranking> ranked_of(const Report& report) {
  const auto& [question, ranking, support] = *report.ranked.result;
  return {report.model, question, ranking, support};
}

std::string as_sentence(std::string text) {
  if (text.empty()) return text;
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text.ends_with('.') ? text : text + ".";
}

std::string format_on_scale(double value, double scale) {
  constexpr double kMostDecimals = 9;
  const double decimals = scale > 0 ? std::max(0.0, 2 - std::floor(std::log10(scale))) : HUGE_VAL;
  if (decimals > kMostDecimals) return fmt::format("{:.6g}", value);
  if (std::abs(value) <= 1e-13 * scale) value = 0;  // Rounding.
  if (value != 0 && std::abs(value) < std::pow(10, -decimals)) return fmt::format("{:.1e}", value);
  return fmt::format("{:.{}f}", value, static_cast<int>(decimals));
}

std::string format_outcome(const Report& report, double value, bool has_sign) {
  double scale = 0;
  for (const Setting& event : report.experiment.outcome) {
    const std::vector<double>* moments = report.baseline.find(event.variable);
    const bool has_spread =
        report.model.is_measurement(event.variable) && moments != nullptr && !moments->empty();
    scale = std::max(scale, has_spread ? std::sqrt((*moments)[1]) : 0.5);
  }
  // What is not certain must not read as 1.000.
  const double short_of_one = 1 - std::abs(value);
  if (!is_measured(report.model, report.experiment.outcome) && short_of_one > 1e-9) {
    scale = std::min(scale, 100 * short_of_one);
  }
  const std::string digits = format_on_scale(std::abs(value), scale);
  if (digits == format_on_scale(0, scale)) return format_on_scale(0, scale);
  if (value < 0) return "−" + digits;
  return (has_sign ? "+" : "") + digits;
}

std::vector<std::string> report_findings(const Report& report) {
  std::vector findings{effect_finding(report), ranking_finding(report), check_finding(report)};
  std::erase(findings, "");
  return findings;
}

std::vector<std::string> report_defaults(const Report& report) {
  std::vector<std::string> defaults;
  if (report.chose_outcome) {
    defaults.push_back(
        fmt::format("No outcome was named, so it is {}, of the variable furthest downstream.",
                    outcome_name(report)));
  }
  const std::vector<VertexId> treated = treated_variables(report.experiment);
  if (report.chose_treatment && !treated.empty()) {
    const std::string name = symbol(report.model.name(treated[0]));
    const bool has_interval = report.effect.result && report.effect.result->resamples > 0;
    defaults.push_back(fmt::format(
        "No treatment was named, so it is {}: no variable is known to move the outcome more.{}",
        name, has_interval ? " Its interval makes no allowance for that choice." : ""));
  }
  return defaults;
}

std::string report_omission(const Report& report) {
  if (report.interventions.size() == report.possible_interventions) return "";
  return fmt::format(
      "To keep the page small, it offers {} of {}: those of the treatment, and of the variables "
      "that move the outcome most.",
      format_count(static_cast<double>(report.interventions.size())),
      counted(report.possible_interventions, "intervention"));
}

}  // namespace hyperdo::view
