#include "search/measured_hypergraph.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/jobs.hpp"
#include "data/row_parts.hpp"
#include "search/best_hypergraph.hpp"
#include "search/gaussian_score.hpp"
#include "search/term_rules.hpp"

namespace hyperdo::search {
namespace {

/// Each measurement's regression on the rest of its block and the earlier ones.
class Regressions {
 public:
  Regressions(const Rows& rows, const Problem& problem, const TermRules& rules)
      : rows_(rows), problem_(problem), rules_(rules), inputs_(problem.names.size()) {
    if (!has_missing_cells(rows)) score_ = gaussian_score(rows, problem.regimes, Criterion::kBic);
    for (VertexId v; v < inputs_.size(); ++v) {
      if (rows.is_measurement(v)) measurements_.push_back(v);
    }
  }

  /// Forward selection. A neighbour that one end proposes enters both regressions.
  void propose(const Progress& progress) {
    run_jobs(measurements_.size(), "proposing edges", progress,
             [&](std::size_t i, const Progress& heartbeat) { grow(measurements_[i], heartbeat); });
    for (const VertexId v : measurements_) {
      for (const VertexId other : inputs_[v]) {
        if (rules_.may_read(other, v)) inputs_[other] = sets::either(inputs_[other], {v});
      }
    }
  }

  /// Removes the edges that do not pay on average over their regressions, and are the worst in each
  /// of them. Returns whether one went.
  bool prune(const Progress& progress) {
    std::vector<std::vector<double>> losses(inputs_.size());
    run_jobs(measurements_.size(), "pruning edges", progress,
             [&](std::size_t i, const Progress& heartbeat) {
               losses[measurements_[i]] =
                   gains(measurements_[i], inputs_[measurements_[i]], heartbeat);
             });
    std::vector<std::pair<double, Term>> losing;
    for (const VertexId v : measurements_) {
      for (std::size_t i = 0; i < inputs_[v].size(); ++i) {
        const VertexId other = inputs_[v][i];
        const auto back = std::ranges::find(inputs_[other], v) - inputs_[other].begin();
        const double gain = back < std::ssize(inputs_[other])
                                ? (losses[v][i] + losses[other][back]) / 2
                                : losses[v][i];
        const Term pair = sets::sorted({v, other});
        if (gain + rules_.rivalry(2) > 0 && !rules_.is_required(pair))
          losing.emplace_back(-gain, pair);
      }
    }
    std::sort(losing.begin(), losing.end());
    std::vector<bool> has_worse(inputs_.size());
    for (const auto& [loss, pair] : losing) {
      const sets::Set head = rules_.hyperedge(pair).head;
      const bool waits =
          std::ranges::any_of(head, [&](VertexId v) -> bool { return has_worse[v]; });
      for (const VertexId v : head) {
        has_worse[v] = true;
        if (!waits) inputs_[v] = sets::without(inputs_[v], pair);
      }
    }
    return !losing.empty();
  }

  void add_hyperedges(std::vector<Hyperedge>& hyperedges) const {
    for (const VertexId v : measurements_) {
      sets::Set categories;
      for (const VertexId other : inputs_[v]) {
        if (!rows_.is_measurement(other)) {
          categories.push_back(other);
        } else if (other < v || !rules_.may_read(other, v)) {
          hyperedges.push_back(rules_.hyperedge(sets::sorted({v, other})));
        }
      }
      if (!categories.empty() && rules_.admits(sets::either(categories, {v}))) {
        hyperedges.push_back({categories, {v}});
      } else {
        for (const VertexId category : categories) hyperedges.push_back({{category}, {v}});
      }
    }
  }

 private:
  /// What BIC gains from adding or removing each of `others`.
  std::vector<double> gains(VertexId child, std::span<const VertexId> others,
                            const Progress& heartbeat) const {
    const Neighbourhood near = score_ ? score_->around(child, inputs_[child]) : Neighbourhood();
    std::vector<double> result;
    for (const VertexId other : others) {
      if (!score_) heartbeat("", 0);
      result.push_back(
          score_ ? near.gains[other]
                 : gain_in_complete_rows(rows_, problem_.regimes, child, inputs_[child], other));
    }
    return result;
  }

  void grow(VertexId child, const Progress& heartbeat) {
    std::vector<VertexId> candidates;
    for (VertexId v; v < inputs_.size(); ++v) {
      if (!rules_.may_read(child, v)) continue;
      (problem_.knowledge.requires_adjacency(v, child) ? inputs_[child] : candidates).push_back(v);
    }
    while (!candidates.empty()) {
      const std::vector<double> gained = gains(child, candidates, heartbeat);
      const auto best = std::ranges::max_element(gained) - gained.begin();
      if (gained[best] <= rules_.rivalry(2)) return;
      inputs_[child] = toggled(inputs_[child], candidates[best]);
      candidates.erase(candidates.begin() + best);
    }
  }

  const Rows& rows_;
  const Problem& problem_;
  const TermRules& rules_;
  /// Null if cells are missing.
  std::unique_ptr<Score> score_;
  std::vector<VertexId> measurements_;
  std::vector<Parents> inputs_;
};

/// The problem in which the measurements have no edges, and so come in no order.
Problem among_categories(const Rows& rows, Problem problem) {
  const std::size_t count = problem.names.size();
  const Knowledge known = std::exchange(problem.knowledge, Knowledge(count));
  for (VertexId from; from < count; ++from) {
    for (VertexId to; to < count; ++to) {
      const bool is_measured = rows.is_measurement(from) || rows.is_measurement(to);
      if (is_measured || !known.allows(from, to)) problem.knowledge.forbid(from, to);
      if (!is_measured && known.requires_adjacency(from, to))
        problem.knowledge.require_adjacency(from, to);
    }
  }
  return problem;
}

}  // namespace

Finding best_measured_hypergraph(const Rows& rows, const Problem& problem,
                                 const LearnOptions& options) {
  const Rows categorical = categorical_part(rows);
  const TermRules rules(categorical, problem, options);
  Regressions regressions(rows, problem, rules);
  regressions.propose(options.progress);
  while (regressions.prune(options.progress)) continue;

  Statements said{problem.names};
  std::vector<std::string> notes;
  if (category_count(rows, problem.names.size()) > 1) {
    Finding counted = best_hypergraph(categorical, among_categories(rows, problem), options);
    said.hyperedges = counted.structure.value().statements().hyperedges;
    notes = std::move(counted.notes);
  }
  regressions.add_hyperedges(said.hyperedges);
  Finding found = finding_of(std::move(said));
  found.notes = std::move(notes);
  return found;
}

}  // namespace hyperdo::search
