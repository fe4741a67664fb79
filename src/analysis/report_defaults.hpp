#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "hyperdo/analysis/report.hpp"

/// What a report asks where its options are silent.
namespace hyperdo {

/// The model has an observed variable.
Outcome default_outcome(const Model& model);

/// Each state of each observed category. For each measurement that has a baseline, its mean and a
/// standard deviation on either side, rounded. In the model's order.
std::vector<Setting> usual_settings(const Model& model, const Outlook& baseline);

/// How much setting one variable matters to the outcome.
struct Influence {
  /// Its first and last candidates in the ranking, among those with a number.
  std::optional<Setting> best = {};
  std::optional<Setting> worst = {};
  /// How far apart their outcomes are.
  double range = 0;
  bool lacks_numbers = false;
  /// Whether it is a parent or a neighbour of the outcome.
  bool is_direct = false;

  auto strength() const { return std::tuple(range, lacks_numbers, is_direct); }
};

/// One for each variable.
std::vector<Influence> influences_on(const Model& model, const Outcome& outcome,
                                     const Finding<SupportedRanking>& ranked);

/// The arms that the options ask for, completed from the `usual` settings.
Experiment experiment_for(const Model& model, const Outcome& outcome, const ReportOptions& options,
                          std::span<const Setting> usual, std::span<const Influence> influences);

}  // namespace hyperdo
