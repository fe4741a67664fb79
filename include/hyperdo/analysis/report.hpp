#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/analysis/effect_report.hpp"
#include "hyperdo/analysis/outlook.hpp"
#include "hyperdo/analysis/rank_support.hpp"
#include "hyperdo/learn/independence.hpp"

/// Everything that a report on a model says. hyperdo/view/report.hpp makes the page.
namespace hyperdo {

struct ReportOptions {
  std::string title = {};
  /// By default the variable furthest downstream, in its state "yes" or "true", or else its last.
  Outcome outcome = {};
  /// The effect is of setting all of these together: `treatments` to their last states and
  /// `treated` as given, against `versus` or else each one's first other state. A measurement moves
  /// as in `add_treatment`. With neither, the treatment is the variable that moves the outcome
  /// most, in its best state against its worst.
  std::vector<VertexId> treatments = {};
  std::vector<Setting> treated = {};
  std::vector<Setting> versus = {};
  /// Whether a low outcome is the aim.
  bool lowest = false;
  /// As in EffectOptions.
  std::optional<double> level = {};
  bool skips_intervals = false;
  /// How many interventions to work out in full. By default, as many as the limits below allow.
  std::optional<std::size_t> max_interventions = {};
  /// A table to test the implied independences on.
  std::optional<DataSource> data = {};
  DataCheckOptions check = {};
  QueryOptions query = {};
};

/// The interventions in a report, times the numbers in all marginals, are at most this many.
inline constexpr double kMostReportNumbers = 200'000;
/// And times the multiply-adds of all marginals, at most this many.
inline constexpr double kMostReportOperations = 4e9;

/// A result, or the reason why there is none.
template <class Result>
struct Finding {
  std::optional<Result> result = {};
  std::string reason = {};
};

struct SupportedRanking {
  RankQuestion question;
  Ranking ranking;
  RankSupport support;
};

struct Report {
  Model model;
  std::string title = {};
  /// The outcome and the arms. Without a variable to treat, the arms are empty.
  Experiment experiment = {};
  /// Whether the options left these to the defaults.
  bool chose_outcome = false;
  bool chose_treatment = false;
  Finding<EffectReport> effect = {};
  Finding<SupportedRanking> ranked = {};
  Finding<DataReport> checks = {};
  Outlook baseline = {};
  /// In the model's order. If they are fewer than `possible_interventions`, they are those of the
  /// treatment and of the variables that move the outcome most. A measurement is set to its mean,
  /// and to a standard deviation on either side.
  std::vector<DoneAndSeen> interventions = {};
  std::size_t possible_interventions = 0;
};

/// Throws InputError for bad options. A part without an answer, or past a limit, gets a reason.
Report make_report(const Engine& engine, const ReportOptions& options = {});

}  // namespace hyperdo
