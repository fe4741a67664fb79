#include <algorithm>
#include <cmath>
#include <functional>

#include "causal/axiom_trial.hpp"

namespace hyperdo {
namespace {

void measure_pairs(const JointTable& margin, VertexSpan axes,
                   std::vector<MeasuredStatement>& found) {
  for (std::size_t second = 1; second < axes.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      std::vector<VertexId> given(axes.begin(), axes.end());
      given.erase(given.begin() + second);
      given.erase(given.begin() + first);
      found.push_back(
          {{{axes[first]}, {axes[second]}, std::move(given)}, dependence(margin, first, second)});
    }
  }
}

/// Every statement, with the smallest conditioning sets first, and then the strongest dependence.
std::vector<MeasuredStatement> measure_all(const AxiomTrial& trial) {
  struct Subset {
    std::vector<VertexId> axes;
    JointTable margin;
    /// Only axes from here on are summed out of it, so that each subset is reached once.
    std::size_t first_free;
  };
  std::vector<MeasuredStatement> found;
  Reporter reporter(trial.options.progress, "Testing statements");
  const auto count = static_cast<double>(trial.observed.size());
  const double total = count * (count - 1) * std::exp2(count - 3);
  std::vector<Subset> pending{{trial.observed, trial.margin(trial.observed), 0}};
  while (!pending.empty()) {
    const Subset subset = std::move(pending.back());
    pending.pop_back();
    measure_pairs(subset.margin, subset.axes, found);
    if (subset.axes.size() <= 2) continue;
    reporter.report(static_cast<double>(found.size()) / total);
    for (std::size_t axis = subset.first_free; axis < subset.axes.size(); ++axis) {
      pending.push_back({subset.axes, summed_over(subset.margin, axis), axis});
      pending.back().axes.erase(pending.back().axes.begin() + axis);
    }
  }
  const auto rank = [&](const MeasuredStatement& measured) {
    // Gaps within the tolerance are noise, which must not decide the order.
    const double strength = trial.is_dependent(measured) ? measured.dependence : 0;
    return std::pair(measured.statement.given.size(), -static_cast<float>(strength));
  };
  std::ranges::stable_sort(found, {}, rank);
  return found;
}

Hypergraph without_edge(const Hypergraph& graph, HyperedgeId removed) {
  std::vector<Hyperedge> kept;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (edge != removed) kept.push_back(graph.hyperedge(edge));
  }
  return {graph.names(), kept};
}

/// The first statement that is wanted and that the graph does, or does not, imply.
template <class Wanted>
std::optional<MeasuredStatement> first_statement(std::span<const MeasuredStatement> all,
                                                 const Hypergraph& graph, bool is_separation,
                                                 Wanted wanted) {
  for (const MeasuredStatement& measured : all) {
    if (wanted(measured) && separated(graph, measured.statement) == is_separation) return measured;
  }
  return std::nullopt;
}

/// A subgraph has all the separations of its graph, so it is enough to remove single edges.
AxiomResult find_needless_edge(const AxiomTrial& trial, std::span<const MeasuredStatement> all) {
  Reporter reporter(trial.options.progress, "Removing edges");
  const std::size_t count = trial.graph().hyperedge_count();
  const auto is_dependent = [&](const auto& measured) { return trial.is_dependent(measured); };
  for (HyperedgeId edge; edge < count; ++edge) {
    reporter.report(static_cast<double>(edge) / static_cast<double>(count));
    const Hypergraph smaller = without_edge(trial.graph(), edge);
    const Edge ends = ends_of(trial.graph(), edge);
    const auto witness = first_statement(all, smaller, true, [&](const auto& measured) {
      return std::minmax(ends.first, ends.second) ==
             std::minmax(measured.statement.first[0], measured.statement.second[0]);
    });
    if (witness && is_dependent(*witness)) continue;
    if (!first_statement(all, smaller, true, is_dependent)) return {Verdict::kFails, witness, ends};
  }
  return {Verdict::kHolds};
}

AxiomResult unless_refuted_by(std::optional<MeasuredStatement> witness) {
  return {witness ? Verdict::kFails : Verdict::kHolds, std::move(witness)};
}

}  // namespace

void check_exhaustively(const AxiomTrial& trial, AxiomReport& report) {
  const std::vector<MeasuredStatement> all = measure_all(trial);
  const auto is_dependent = [&](const auto& measured) { return trial.is_dependent(measured); };
  report.tested = all.size();
  report.markov = unless_refuted_by(first_statement(all, trial.graph(), true, is_dependent));
  report.faithful =
      unless_refuted_by(first_statement(all, trial.graph(), false, std::not_fn(is_dependent)));
  if (report.markov.verdict == Verdict::kHolds) report.minimal = find_needless_edge(trial, all);
}

}  // namespace hyperdo
