#include "hyperdo/analysis/rank_support.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "analysis/data_gaps.hpp"
#include "causal/candidates.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/causal/effect.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

/// The question about the rows that have numbers, which come first.
RankQuestion about_answered_rows(RankQuestion question, const Ranking& ranking) {
  question.candidates.clear();
  for (const CandidateOutcome& row : ranking.rows) {
    if (row.expected) question.candidates.push_back(row.candidate);
  }
  return question;
}

std::vector<std::size_t> rows_in_first_place(const RankQuestion& question, const Ranking& found) {
  std::vector<std::size_t> first;
  double best = 0;
  for (std::size_t i = 0; i < found.rows.size(); ++i) {
    const std::optional<double>& expected = found.rows[i].expected;
    if (!expected) continue;
    if (first.empty() || is_better(question, *expected, best)) {
      first.clear();
      best = *expected;
    }
    if (are_tied(*expected, best)) first.push_back(i);
  }
  return first;
}

/// `found` has an expectation and a change for each row in turn.
Spread spread_at(const Intervals& found, std::size_t row) {
  return {found.lower[2 * row], found.upper[2 * row], found.lower[2 * row + 1],
          found.upper[2 * row + 1]};
}

void add_spreads(RankSupport& support, const Model& model, const RankQuestion& question,
                 const QueryOptions& options) {
  const std::size_t count = question.candidates.size();
  std::mutex mutex;
  std::vector<bool> has_failed(count);
  // Whole counts, by the size of the tie, add up alike in any order of resamples.
  std::vector<std::map<std::size_t, double>> wins(count);
  const auto statistic = [&](const Engine& engine, const QueryOptions& own) {
    const Ranking found = expected_outcomes(engine, question, own);
    const std::vector<std::size_t> first = rows_in_first_place(question, found);
    std::vector<double> numbers;
    const std::scoped_lock lock(mutex);
    for (const std::size_t row : first) ++wins[row][first.size()];
    for (std::size_t row = 0; row < count; ++row) {
      if (!found.rows[row].expected) has_failed[row] = true;
      numbers.push_back(found.rows[row].expected.value_or(0));
      numbers.push_back(found.change(row).value_or(0));
    }
    return numbers;
  };
  const Intervals found = bootstrap_intervals(model, statistic, support.level, options);
  support.resamples = found.resamples;
  for (std::size_t row = 0; row < count; ++row) {
    Spread& spread = support.spreads[row];
    if (!has_failed[row]) spread = spread_at(found, row);
    double places = 0;
    for (const auto& [tied, times] : wins[row]) places += times / static_cast<double>(tied);
    spread.first = places / static_cast<double>(found.resamples);
  }
}

/// The model with one more variable, which is in its second state where `given` is unseen.
Model with_gap_flag(const Model& model, std::span<const VertexId> given,
                    std::span<const std::uint64_t> listed, bool are_unseen) {
  std::size_t settings = 1;
  for (const VertexId variable : given) settings *= model.state_count(variable);
  std::vector<double> table(2 * settings);
  for (std::size_t i = 0; i < settings; ++i) table[2 * i + (are_unseen ? 0 : 1)] = 1;
  for (const std::uint64_t i : listed) std::swap(table[2 * i], table[2 * i + 1]);
  std::vector<Variable> variables = variables_of(model);
  std::vector<Potential> potentials = potentials_of(model);
  potentials.push_back(
      {{given.begin(), given.end()}, {VertexId(variables.size())}, std::move(table)});
  variables.push_back({"", {"seen", "unseen"}});
  for (std::size_t i = 0; i < variables.size(); ++i) variables[i].name = std::to_string(i);
  return {std::move(variables), std::move(potentials)};
}

/// Every resample repeats the prior where there are no data, so their spread leaves that out.
void widen_spread(Spread& spread, const Model& model, const Outcome& outcome, double for_expected,
                  double for_change) {
  if (std::isnan(spread.expected_lower)) return;
  const auto [least, most] = outcome_limits(model, outcome);
  spread.expected_lower = std::max(least, spread.expected_lower - for_expected);
  spread.expected_upper = std::min(most, spread.expected_upper + for_expected);
  spread.change_lower = std::max(-most, spread.change_lower - for_change);
  spread.change_upper = std::min(most, spread.change_upper + for_change);
}

/// Every resample repeats the prior, which can so put a candidate first in all of them. The rows
/// whose widened intervals reach first place get no share, if there are several and some `is_open`.
void withhold_open_places(std::span<Spread> spreads, const std::vector<bool>& is_open,
                          const RankQuestion& question) {
  const auto worst = question.lowest ? &Spread::expected_upper : &Spread::expected_lower;
  const auto best = question.lowest ? &Spread::expected_lower : &Spread::expected_upper;
  std::optional<double> assured;
  for (const Spread& spread : spreads) {
    if (std::isnan(spread.*worst)) continue;
    if (!assured || is_better(question, spread.*worst, *assured)) assured = spread.*worst;
  }
  std::vector<std::size_t> contenders;
  for (std::size_t row = 0; row < spreads.size(); ++row) {
    const double reach = spreads[row].*best;
    if (!assured || std::isnan(reach) || !is_better(question, *assured, reach))
      contenders.push_back(row);
  }
  if (contenders.size() < 2 ||
      std::ranges::none_of(contenders, [&](std::size_t row) { return is_open[row]; }))
    return;
  for (const std::size_t row : contenders) spreads[row].first = Spread::kAbsent;
}

/// A gap's probability is an outcome too, so one ranking finds it for all candidates.
std::vector<GapSizes> gaps_of_candidates(const Model& model, const RankQuestion& question,
                                         const QueryOptions& options) {
  RankQuestion about_gap = question;
  about_gap.outcome = {{VertexId(model.variable_count()), StateId(1)}};
  std::map<const std::vector<std::uint64_t>*, Ranking> known;
  const auto targets = each_variable_alone(question.outcome);
  const std::size_t count = question.candidates.size();
  std::vector<GapSizes> sizes(count);
  Reporter reporter(options.progress, "looking for gaps in the data");
  for (std::size_t row = 0; row < count; ++row) {
    const auto measure = [&](std::span<const VertexId> given,
                             const std::vector<std::uint64_t>& listed, bool are_unseen) {
      const auto [found, is_new] = known.try_emplace(&listed);
      if (is_new) {
        reporter.report(static_cast<double>(row) / static_cast<double>(count));
        const Engine flagged(with_gap_flag(model, given, listed, are_unseen));
        found->second = expected_outcomes(flagged, about_gap, options);
      }
      return DataGap{0, found->second.rows[row].expected.value_or(0), {}};
    };
    reporter.report(static_cast<double>(row) / static_cast<double>(count));
    sizes[row] = gap_sizes(model, targets,
                           conditions_with(question, {&question.candidates[row], 1}), measure, {});
  }
  return sizes;
}

/// Adds the gaps under these candidates to those that are known.
void add_named_gaps(Gaps& gaps, const Engine& engine, const RankQuestion& question,
                    std::span<const Setting> candidates, std::optional<std::size_t> row,
                    const QueryOptions& options) {
  Gaps found = named_gaps(engine, outcome_variables(question.outcome),
                          conditions_with(question, candidates), std::nullopt, options);
  if (!found || !gaps) return gaps.reset();
  for (NamedGap& gap : *found) {
    gap.row = row;
    gaps->push_back(std::move(gap));
  }
}

void add_row_gaps(RankSupport& support, const Engine& engine, const RankQuestion& question,
                  std::size_t row_count, const QueryOptions& options) {
  constexpr std::size_t kMostNamedRows = 3;
  const std::vector<GapSizes> sizes = gaps_of_candidates(engine.model(), question, options);
  std::size_t named = 0;
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    if (sizes[row].largest == 0) continue;
    support.gap_probabilities.resize(row_count);
    support.gap_probabilities[row] = sizes[row].largest;
    if (named++ >= kMostNamedRows) continue;
    add_named_gaps(support.gaps, engine, question, {&question.candidates[row], 1}, row, options);
  }
  if (support.spreads.empty()) return;
  const double in_baseline =
      open_expectation(engine, question.outcome, question.conditions, options);
  const std::vector<bool> matters = can_move_outcome(engine.model(), question);
  std::vector<bool> is_open(sizes.size());
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    double open = std::reduce(sizes[row].open_shares.begin(), sizes[row].open_shares.end());
    if (open > 0 && is_measured(engine.model(), question.outcome)) {
      open = open_expectation(engine, question.outcome,
                              conditions_with(question, {&question.candidates[row], 1}), options);
    }
    widen_spread(support.spreads[row], engine.model(), question.outcome, open,
                 matters[question.candidates[row].variable] ? open + in_baseline : 0);
    is_open[row] = open > 0;
  }
  withhold_open_places(std::span(support.spreads).first(sizes.size()), is_open, question);
}

}  // namespace

std::optional<double> default_rank_level(const Model& model) {
  const double level = RankSupport().level;
  const FitRecord* record = model.fit_record();
  if (record == nullptr || static_cast<double>(record->resamples.size()) < fewest_resamples(level))
    return std::nullopt;
  return level;
}

RankSupport support_for(const Engine& engine, const RankQuestion& question, const Ranking& ranking,
                        std::optional<double> level, const QueryOptions& options) {
  RankSupport support;
  const RankQuestion answered = about_answered_rows(question, ranking);
  if (level) {
    support.level = *level;
    support.spreads.resize(ranking.rows.size());
    add_spreads(support, engine.model(), answered, options);
  }
  if (!may_have_gaps(engine.model())) return support;
  add_named_gaps(support.gaps, engine, question, {}, std::nullopt, options);
  try {
    add_row_gaps(support, engine, answered, ranking.rows.size(), options);
  } catch (const LimitError&) {
    if (level) throw;  // The intervals would be too narrow.
    support.gaps.reset();
  }
  return support;
}

RankSupport support_for(const Engine& engine, const RankQuestion& question, const BestSet& set,
                        std::optional<double> level, const QueryOptions& options) {
  RankSupport support;
  if (level) {
    const Conditions conditions = conditions_with(question, set.members);
    const auto statistic = [&](const Engine& resample, const QueryOptions& own) {
      const double baseline =
          expectation(resample, question.outcome, question.conditions, own).mean;
      const double expected = expectation(resample, question.outcome, conditions, own).mean;
      return std::vector{expected, are_tied(expected, baseline) ? 0 : expected - baseline};
    };
    const Intervals found = bootstrap_intervals(engine.model(), statistic, *level, options);
    support = {*level, found.resamples, {spread_at(found, 0)}};
    const double open = open_expectation(engine, question.outcome, conditions, options);
    widen_spread(support.spreads[0], engine.model(), question.outcome, open,
                 open + open_expectation(engine, question.outcome, question.conditions, options));
  }
  add_named_gaps(support.gaps, engine, question, set.members, std::nullopt, options);
  if (support.gaps && support.gaps->empty()) {
    add_named_gaps(support.gaps, engine, question, {}, std::nullopt, options);
  }
  return support;
}

}  // namespace hyperdo
