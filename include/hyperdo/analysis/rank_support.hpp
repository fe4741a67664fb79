#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/causal/ranking.hpp"

namespace hyperdo {

/// How one candidate, or one set, fares across bootstrap resamples. Intervals are widened by their
/// `open_shares`, and their ends are NaN if the fit or some resample gives it no number.
struct Spread {
  static constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

  double expected_lower = kAbsent;
  double expected_upper = kAbsent;
  double change_lower = kAbsent;
  double change_upper = kAbsent;
  /// The share of resamples in which it comes first. Candidates that tie share the place. NaN
  /// if gaps in the data leave that open.
  double first = kAbsent;
};

/// How far the data support a ranking or a set. Each list has an entry for each row, or is empty.
struct RankSupport {
  double level = 0.95;
  std::size_t resamples = 0;
  std::vector<Spread> spreads = {};
  /// The probability of the largest data gap under the candidate; zero if it has none.
  std::vector<double> gap_probabilities = {};
  /// The gaps of the baseline, and those of the first few rows that have any.
  Gaps gaps = std::vector<NamedGap>();
};

/// 0.95 if the model has the resamples for that level.
std::optional<double> default_rank_level(const Model& model);

/// With a level, each resample is ranked too; that throws as `bootstrap_intervals` does.
RankSupport support_for(const Engine& engine, const RankQuestion& question, const Ranking& ranking,
                        std::optional<double> level, const QueryOptions& options = {});

/// The set is the one row, and is not searched for again: `first` says nothing, and the interval
/// makes no allowance for its having been chosen on the same data.
RankSupport support_for(const Engine& engine, const RankQuestion& question, const BestSet& set,
                        std::optional<double> level, const QueryOptions& options = {});

}  // namespace hyperdo
