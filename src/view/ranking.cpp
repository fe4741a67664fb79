#include "hyperdo/view/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/view/samples.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/sampling.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

std::string ranked_value(std::optional<double> value) {
  if (!value) return "-";
  return (*value < 0 ? "-" : "") + format_probability(std::abs(*value));
}

std::string ranked_change(std::optional<double> change) {
  if (!change || std::isnan(*change)) return "-";
  if (*change == 0) return format_probability(0);
  return (*change < 0 ? "-" : "+") + format_probability(std::abs(*change));
}

std::string change_interval(const Spread& spread) {
  if (std::isnan(spread.change_lower)) return "-";
  return fmt::format("[{}, {}]", ranked_change(spread.change_lower),
                     ranked_change(spread.change_upper));
}

template <class Result>
std::vector<Setting> candidates_in(const Ranked<Result>& ranked) {
  if constexpr (std::is_same_v<Result, BestSet>) {
    return ranked.result.members;
  } else {
    std::vector<Setting> candidates;
    candidates.reserve(ranked.result.rows.size());
    for (const CandidateOutcome& row : ranked.result.rows) candidates.push_back(row.candidate);
    return candidates;
  }
}

std::string candidate_action(const Ranked<Ranking>& ranked) {
  if (!ranked.question.shift) return "setting a variable";
  const std::vector<VertexId> variables = outcome_variables(candidates_in(ranked));
  const std::size_t measured = measurements_among(ranked.model, variables).size();
  std::vector<std::string> kinds;
  if (measured > 0) kinds.emplace_back("a measurement");
  if (measured < variables.size()) kinds.emplace_back("a state's log potential");
  return fmt::format("shifting {} by {:+.6g}", view::joined(kinds, " or "), *ranked.question.shift);
}

/// Says how the values were chosen, unless the question gave them all.
template <class Result>
std::vector<std::string> chosen_value_notes(const Ranked<Result>& ranked) {
  const RankQuestion& question = ranked.question;
  const auto is_open = [](const Setting& candidate) { return std::isnan(candidate.value); };
  if (question.shift ||
      measurements_among(ranked.model, outcome_variables(candidates_in(ranked))).empty() ||
      (!question.candidates.empty() && std::ranges::none_of(question.candidates, is_open))) {
    return {};
  }
  return {"Measurements are tried one standard deviation below and above their means"};
}

template <class Result>
std::string state_title(const Ranked<Result>& ranked) {
  return ranked.model.has_measurements() && !ranked.question.shift ? "set to" : "state";
}

std::string rank_title(const Ranked<Ranking>& ranked) {
  return fmt::format("{} after {}", describe_outcome(ranked.model, ranked.question.outcome),
                     candidate_action(ranked));
}

template <class Result>
std::string baseline_note(const Ranked<Result>& ranked) {
  const Conditions& conditions = ranked.question.conditions;
  std::vector<std::string> parts{"Baseline: " + ranked_value(ranked.result.baseline)};
  if (conditions.intervenes()) {
    parts.push_back("under " + describe_intervention(ranked.model, conditions));
  }
  if (!conditions.given.empty()) {
    parts.push_back("given " + describe(ranked.model, conditions.given));
  }
  if (!conditions.likelihoods.empty()) {
    parts.push_back("with " + view::counted(conditions.likelihoods.size(), "likelihood"));
  }
  return view::joined(parts);
}

/// With its intervals' level and count, but not their ends.
Support as_plain_support(const RankSupport& support) {
  Support plain{support.gaps};
  if (!support.spreads.empty()) plain.intervals = AnswerIntervals{support.level, support.resamples};
  return plain;
}

void append_notes(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

std::vector<std::string> rank_fit_notes(const Model& model, const RankQuestion& question) {
  std::vector<std::string> notes;
  const auto hidden = hidden_in_query(model, outcome_variables(question.outcome), {});
  if (const auto notice = label_notice(model, hidden))
    notes.push_back("The outcome was " + *notice);
  if (model.fit_record() != nullptr && !model.fit_record()->converged) {
    notes.emplace_back("The fit did not converge, so these numbers may be off");
  }
  return notes;
}

std::vector<std::string> first_place_notes(const Ranked<Ranking>& ranked) {
  const std::vector<Spread>& spreads = ranked.support.spreads;
  std::size_t open = 0;
  for (std::size_t i = 0; i < spreads.size(); ++i) {
    if (ranked.result.rows[i].expected && std::isnan(spreads[i].first)) ++open;
  }
  if (open == 0) return {};
  return {fmt::format("That leaves first place open among {}, which get no share of it.",
                      view::counted(open, "candidate"))};
}

std::vector<std::string> unanswered_notes(const Ranked<Ranking>& ranked) {
  constexpr std::size_t kMostReasons = 3;
  const std::vector<CandidateOutcome>& rows = ranked.result.rows;
  const auto first = std::ranges::find(rows, std::optional<double>(), &CandidateOutcome::expected);
  const std::span<const CandidateOutcome> missing(first, rows.end());
  if (missing.empty()) return {};
  std::vector<std::string> notes{"No number for " + view::counted(missing.size(), "candidate") +
                                 ":"};
  append_notes(notes, view::first_words(missing.size(), kMostReasons, [&](std::size_t i) {
                 return fmt::format("  {}: {}", describe(ranked.model, {&missing[i].candidate, 1}),
                                    missing[i].reason);
               }));
  return notes;
}

SampledMean change_with_error(const CandidateOutcome& row) {
  return row.sampled_change.value_or(SampledMean{NAN, NAN, NAN, NAN});
}

std::vector<std::string> sampled_rank_notes(const Ranking& ranking) {
  if (!ranking.sampling) return {};
  return {view::sampling_note(ranking.sampling->summary),
          "Errors are of the changes; those a few errors apart may be in either order"};
}

view::Grid ranking_grid(const Ranked<Ranking>& ranked) {
  const RankSupport& support = ranked.support;
  view::Grid grid{{{"variable"}, {state_title(ranked)}, {"expected", true}, {"change", true}},
                  ranked.result.rows.size()};
  if (ranked.result.sampling) view::add_sampling_columns(grid.columns);
  if (!support.spreads.empty()) {
    grid.columns.insert(grid.columns.end(), {{"interval of change", true}, {"first", true}});
  }
  if (!support.gap_probabilities.empty()) grid.columns.push_back({"data gap", true});
  grid.row = [&](std::size_t i) {
    const Setting& candidate = ranked.result.rows[i].candidate;
    view::Cells cells{ranked.model.name(candidate.variable),
                      candidate_label(ranked.model, ranked.question, candidate),
                      ranked_value(ranked.result.rows[i].expected),
                      ranked_change(ranked.result.change(i))};
    if (ranked.result.sampling)
      view::add_sampling_cells(cells, change_with_error(ranked.result.rows[i]));
    if (!support.spreads.empty()) {
      const double first = support.spreads[i].first;
      cells.push_back(change_interval(support.spreads[i]));
      cells.push_back(std::isnan(first) ? "-" : fmt::format("{:.1f}%", 100 * first));
    }
    if (!support.gap_probabilities.empty()) {
      const double gap = support.gap_probabilities[i];
      cells.push_back(gap > 0 ? format_probability(gap) : "none");
    }
    return cells;
  };
  grid.notes = {fmt::format("{}, {} first", rank_title(ranked),
                            ranked.question.lowest ? "lowest" : "highest"),
                baseline_note(ranked)};
  append_notes(grid.notes, chosen_value_notes(ranked));
  append_notes(grid.notes, view::support_notes(as_plain_support(support), /*are_widened=*/true));
  append_notes(grid.notes, first_place_notes(ranked));
  append_notes(grid.notes, sampled_rank_notes(ranked.result));
  append_notes(grid.notes, unanswered_notes(ranked));
  append_notes(grid.notes, rank_fit_notes(ranked.model, ranked.question));
  return grid;
}

view::Grid best_set_grid(const Ranked<BestSet>& ranked) {
  const BestSet& set = ranked.result;
  view::Grid grid{{{"variable"}, {state_title(ranked)}}, set.members.size()};
  grid.row = [&](std::size_t i) {
    const Setting& member = set.members[i];
    return view::Cells{ranked.model.name(member.variable),
                       candidate_label(ranked.model, ranked.question, member)};
  };
  const std::optional<double>& shift = ranked.question.shift;
  grid.notes = {
      fmt::format("{} after {}: {}", describe_outcome(ranked.model, ranked.question.outcome),
                  shift ? fmt::format("shifting these by {:+.6g}", *shift) : "setting these",
                  ranked_value(set.expected)),
      baseline_note(ranked), "Change: " + ranked_change(set.expected - set.baseline)};
  if (!ranked.support.spreads.empty()) {
    grid.notes.back() += fmt::format(" {}, with no allowance for choosing the set on the same data",
                                     change_interval(ranked.support.spreads[0]));
  }
  append_notes(grid.notes, chosen_value_notes(ranked));
  const std::string_view better = ranked.question.lowest ? "lower" : "higher";
  const FitRecord* record = ranked.model.fit_record();
  const bool is_guarded =
      record != nullptr && !(record->hidden.empty() && record->undecided.empty());
  grid.notes.push_back(
      set.is_exhaustive
          ? fmt::format("The search was exhaustive: no set of {}{} gives a {} outcome",
                        set.members.size(), is_guarded ? " whose effect is identified" : "", better)
          : fmt::format("The search was not exhaustive: no single swap gives a {} outcome, but "
                        "another set may. Trying all takes {} rankings (--max-rankings, or "
                        "max_rankings in Python)",
                        better, view::format_count(set.rankings_needed)));
  append_notes(grid.notes,
               view::support_notes(as_plain_support(ranked.support), /*are_widened=*/true));
  append_notes(grid.notes, rank_fit_notes(ranked.model, ranked.question));
  return grid;
}

using RankMembers = std::vector<view::json::Member>;

void append_spread(RankMembers& members, const Spread& spread) {
  using view::json::number;
  members.insert(members.end(), {{"expected_lower", number(spread.expected_lower)},
                                 {"expected_upper", number(spread.expected_upper)},
                                 {"change_lower", number(spread.change_lower)},
                                 {"change_upper", number(spread.change_upper)}});
}

/// `members` and then those that both kinds of result have.
template <class Result>
std::string ranked_json(RankMembers members, const Ranked<Result>& ranked,
                        const std::optional<Sampling>& sampling = {}) {
  namespace json = view::json;
  const RankSupport& support = ranked.support;
  members.insert(members.end(), {{"baseline", json::number(ranked.result.baseline)},
                                 {"shift", json::number(ranked.question.shift)},
                                 {"lowest", ranked.question.lowest ? "true" : "false"}});
  if (!support.spreads.empty()) {
    members.emplace_back("interval",
                         json::object({{"level", json::number(support.level)},
                                       {"resamples", std::to_string(support.resamples)}}));
  }
  if (ranked.model.fit_record() != nullptr) {
    members.emplace_back("data_gaps", view::gaps_json(support.gaps));
  }
  if (sampling) {
    members.insert(members.end(),
                   {{"baseline_standard_error", json::number(sampling->means[0].standard_error)},
                    {"sampling", to_json(sampling->summary)}});
  }
  members.emplace_back("method", json::string(sampling ? "sample" : "exact"));
  return json::object(members);
}

}  // namespace

double candidate_value(const Model& model, const RankQuestion& question, const Setting& candidate) {
  return model.is_measurement(candidate.variable) ? question.shift.value_or(candidate.value) : NAN;
}

std::string candidate_label(const Model& model, const RankQuestion& question,
                            const Setting& candidate) {
  if (!model.is_measurement(candidate.variable)) return label_of(model, candidate);
  return question.shift ? fmt::format("{:+.6g}", *question.shift)
                        : fmt::format("{:.6g}", candidate.value);
}

std::string to_text(const Ranked<Ranking>& ranked, std::size_t max_rows) {
  return view::render_text(ranking_grid(ranked), max_rows);
}

std::string to_html(const Ranked<Ranking>& ranked, std::size_t max_rows) {
  return view::render_html(ranking_grid(ranked), max_rows);
}

std::string to_json(const Ranked<Ranking>& ranked) {
  namespace json = view::json;
  const RankSupport& support = ranked.support;
  const auto row = [&](std::size_t i) {
    const auto& [candidate, expected, reason, sampled_change] = ranked.result.rows[i];
    RankMembers members{
        {"variable", json::string(ranked.model.name(candidate.variable))},
        {"state", json::string(candidate_label(ranked.model, ranked.question, candidate))},
        {"expected", json::number(expected)},
        {"change", json::number(ranked.result.change(i))}};
    if (ranked.model.has_measurements()) {
      members.emplace_back("value",
                           json::number(candidate_value(ranked.model, ranked.question, candidate)));
    }
    if (!support.spreads.empty()) {
      append_spread(members, support.spreads[i]);
      members.emplace_back("first", json::number(support.spreads[i].first));
    }
    if (!support.gap_probabilities.empty()) {
      members.emplace_back("data_gap", json::number(support.gap_probabilities[i]));
    }
    if (sampled_change) view::add_sampling_members(members, *sampled_change);
    if (!expected) members.emplace_back("reason", json::string(reason));
    return json::object(members);
  };
  return ranked_json({{"ranking", json::array(ranked.result.rows.size(), row)}}, ranked,
                     ranked.result.sampling);
}

std::string to_text(const Ranked<BestSet>& ranked) {
  return view::render_text(best_set_grid(ranked), kAllRows);
}

std::string to_html(const Ranked<BestSet>& ranked) {
  return view::render_html(best_set_grid(ranked), kAllRows);
}

std::string to_json(const Ranked<BestSet>& ranked) {
  namespace json = view::json;
  const BestSet& set = ranked.result;
  std::vector<Setting> best = set.members;
  for (Setting& member : best)
    member.value = candidate_value(ranked.model, ranked.question, member);
  RankMembers members{{"best", json::settings(ranked.model, best)},
                      {"expected", json::number(set.expected)},
                      {"change", json::number(set.expected - set.baseline)},
                      {"exhaustive", set.is_exhaustive ? "true" : "false"},
                      {"rankings_needed", json::number(set.rankings_needed)}};
  if (!ranked.support.spreads.empty()) append_spread(members, ranked.support.spreads[0]);
  return ranked_json(std::move(members), ranked);
}

std::vector<std::string> notices(const Ranked<Ranking>& ranked) {
  std::vector<std::string> found;
  std::vector<std::string> gaps = view::support_notes({ranked.support.gaps});
  append_notes(gaps, first_place_notes(ranked));
  for (auto lines :
       {gaps, unanswered_notes(ranked), rank_fit_notes(ranked.model, ranked.question)}) {
    std::ranges::transform(lines, lines.begin(), printable);
    if (!lines.empty()) found.push_back(view::joined(lines, "\n"));
  }
  return found;
}

RankChart empty_chart(const Ranked<Ranking>& ranked) {
  const Outcome& outcome = ranked.question.outcome;
  constexpr std::size_t kMostNamedEvents = 3;
  const std::string name = outcome.size() <= kMostNamedEvents || is_measured(ranked.model, outcome)
                               ? describe_outcome(ranked.model, outcome)
                               : fmt::format("the expected count of {} events", outcome.size());
  RankChart chart{fmt::format("Change in {} after {}", name, candidate_action(ranked)),
                  {baseline_note(ranked)}};
  append_notes(chart.captions, chosen_value_notes(ranked));
  if (ranked.result.sampling)
    chart.captions.emplace_back("Sampled: intervals are two standard errors each way");
  Support intervals = as_plain_support(ranked.support);
  intervals.gaps.emplace();
  append_notes(chart.captions, view::support_notes(intervals));
  return chart;
}

RankChart chart_of(const Ranked<Ranking>& ranked) {
  const RankSupport& support = ranked.support;
  RankChart chart = empty_chart(ranked);
  for (std::size_t i = 0; i < ranked.result.rows.size(); ++i) {
    const Setting& candidate = ranked.result.rows[i].candidate;
    Spread spread = support.spreads.empty() ? Spread() : support.spreads[i];
    if (const auto& change = ranked.result.rows[i].sampled_change) {
      spread.change_lower = change->value - 2 * change->standard_error;
      spread.change_upper = change->value + 2 * change->standard_error;
    }
    chart.bars.push_back({ranked.model.name(candidate.variable),
                          candidate_label(ranked.model, ranked.question, candidate),
                          ranked.result.change(i).value_or(Spread::kAbsent), spread.change_lower,
                          spread.change_upper, spread.first,
                          !support.gap_probabilities.empty() && support.gap_probabilities[i] > 0});
  }
  return chart;
}

}  // namespace hyperdo
