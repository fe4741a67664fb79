#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "causal/candidates.hpp"
#include "core/jobs.hpp"
#include "hyperdo/causal/effect.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/existence.hpp"
#include "infer/guard.hpp"

namespace hyperdo {
namespace {

using CandidateSet = std::vector<Setting>;

struct TriedSet {
  CandidateSet members = {};
  std::optional<double> expected = {};
};

/// Candidates that cannot reach the outcome or the evidence serve only to fill a set, so `size` of
/// them stand for all. That fails where an intervention can decide whether there is an answer.
void drop_spare_fillers(const Model& model, RankQuestion& question, std::size_t size) {
  if (is_guarded(model) || !question.conditions.policy.empty() ||
      !suspect_components(model.has_measurements() ? categorical_part(model) : model).empty()) {
    return;
  }
  const std::vector<bool> matters = can_move_outcome(model, question);
  CandidateSet kept;
  for (const Setting& candidate : question.candidates) {
    if (!matters[candidate.variable]) {
      if (size == 0 || (!kept.empty() && kept.back().variable == candidate.variable)) continue;
      --size;
    }
    kept.push_back(candidate);
  }
  question.candidates = std::move(kept);
}

class SetSearch {
 public:
  /// The question's candidates are sorted by variable.
  SetSearch(const Engine& engine, const RankQuestion& question, const QueryOptions& options)
      : engine_(engine), question_(question), options_(options) {
    for (const Setting& candidate : question.candidates) {
      if (groups_.empty() || groups_.back()[0].variable != candidate.variable) {
        groups_.emplace_back();
      }
      groups_.back().push_back(candidate);
    }
  }

  std::size_t variable_count() const { return groups_.size(); }

  /// How many sets of `size - 1` a later candidate can complete.
  double rankings_needed(std::size_t size) const {
    std::vector<double> sets(size);
    sets[0] = 1;
    for (const CandidateSet& group : std::span(groups_).first(groups_.size() - 1)) {
      for (std::size_t i = size; i-- > 1;)
        sets[i] += sets[i - 1] * static_cast<double>(group.size());
    }
    return sets.back();
  }

  TriedSet exhaustive(std::size_t size) const {
    std::vector<TriedSet> sets;
    CandidateSet start;
    list_starts(start, 0, size - 1, sets);
    const double memory_each =
        options_.memory_limit / static_cast<double>(std::min(threads(), sets.size()));
    run_jobs(sets.size(), "searching", options_.progress, [&](std::size_t i, const Progress& beat) {
      const CandidateSet& members = sets[i].members;
      const auto is_later = [&](VertexId v) {
        return members.empty() || v > members.back().variable;
      };
      sets[i] = completed(members, is_later, {memory_each, beat});
    });
    TriedSet best;
    for (TriedSet& set : sets) improve(best, std::move(set));
    return best;
  }

  TriedSet greedy(std::size_t size) const {
    Reporter reporter(options_.progress, "searching");
    const auto with_one_more = [&](const CandidateSet& members, std::size_t step) {
      reporter.report(static_cast<double>(step) / static_cast<double>(size));
      const auto is_absent = [&](VertexId variable) {
        return std::ranges::count(members, variable, &Setting::variable) == 0;
      };
      return completed(members, is_absent, options_);
    };
    TriedSet best;
    for (std::size_t step = 0; step < size; ++step) {
      best = with_one_more(best.members, step);
      if (!best.expected) return best;
    }
    // The oldest member is tried for a swap and goes to the back, until all have stayed.
    for (std::size_t stayed = 1; stayed < size;) {
      std::ranges::rotate(best.members, best.members.begin() + 1);
      const CandidateSet others(best.members.begin(), best.members.end() - 1);
      stayed = improve(best, with_one_more(others, stayed)) ? 1 : stayed + 1;
    }
    return best;
  }

 private:
  bool improve(TriedSet& best, TriedSet other) const {
    if (!other.expected) return false;
    if (best.expected && !is_better(question_, *other.expected, *best.expected)) return false;
    best = std::move(other);
    return true;
  }

  /// Appends every way to add `count` members from the groups after `first`, but for the last.
  void list_starts(CandidateSet& start, std::size_t first, std::size_t count,
                   std::vector<TriedSet>& starts) const {
    if (count == 0) return starts.push_back({start});
    for (std::size_t group = first; group + count < groups_.size(); ++group) {
      for (const Setting& candidate : groups_[group]) {
        start.push_back(candidate);
        list_starts(start, group + 1, count - 1, starts);
        start.pop_back();
      }
    }
  }

  std::vector<CandidateOutcome> outcomes(const RankQuestion& question,
                                         const QueryOptions& options) const {
    try {
      return expected_outcomes(engine_, question, options).rows;
    } catch (const NoAnswerError&) {
      // A set can have an answer though a part of it has none.
      std::vector<CandidateOutcome> rows;
      rows.reserve(question.candidates.size());
      for (const Setting& candidate : question.candidates) {
        rows.push_back(queried_outcome(engine_, question, candidate, options));
      }
      return rows;
    }
  }

  /// The members, with the best of the candidates whose variables are allowed.
  template <class Allows>
  TriedSet completed(const CandidateSet& members, Allows allows,
                     const QueryOptions& options) const {
    RankQuestion rest = question_;
    rest.conditions = conditions_with(question_, members);
    std::erase_if(rest.candidates, [&](const Setting& next) { return !allows(next.variable); });
    TriedSet last;
    for (const CandidateOutcome& row : outcomes(rest, options)) {
      improve(last, {{row.candidate}, row.expected});
    }
    last.members.insert(last.members.begin(), members.begin(), members.end());
    return last;
  }

  const Engine& engine_;
  const RankQuestion& question_;
  const QueryOptions& options_;
  /// Each variable's candidates.
  std::vector<CandidateSet> groups_;
};

}  // namespace

BestSet best_set(const Engine& engine, const RankQuestion& question, std::size_t size,
                 std::size_t max_rankings, const QueryOptions& options) {
  RankQuestion checked = with_checked_candidates(engine, question, options);
  std::ranges::stable_sort(checked.candidates, {}, &Setting::variable);
  const std::size_t most = SetSearch(engine, checked, options).variable_count();
  if (size == 0 || size > most) {
    throw InputError(fmt::format(
        "the set's size is {}; give one from 1 to {}, the number of candidate variables", size,
        most));
  }
  const double baseline = expectation(engine, question.outcome, question.conditions, options).mean;
  drop_spare_fillers(engine.model(), checked, size);
  const SetSearch search(engine, checked, options);
  const double needed = search.rankings_needed(size);
  const bool is_exhaustive = needed <= std::max(1.0, static_cast<double>(max_rankings));
  TriedSet best = is_exhaustive ? search.exhaustive(size) : search.greedy(size);
  if (!best.expected) {
    throw NoAnswerError(fmt::format(
        "no set of {} candidates{} has an answer: each leaves no distribution, makes the evidence "
        "impossible or is not identified. Rank the candidates singly to see why",
        size, is_exhaustive ? "" : " that a greedy search tried"));
  }
  std::ranges::sort(best.members, {}, &Setting::variable);
  return {std::move(best.members), baseline,
          are_tied(*best.expected, baseline) ? baseline : *best.expected, is_exhaustive, needed};
}

}  // namespace hyperdo
