#include "search/best_dag.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"
#include "search/count_score.hpp"
#include "search/dag_search.hpp"
#include "search/gaussian_score.hpp"
#include "search/imputation.hpp"
#include "search/repeated_rows.hpp"

namespace hyperdo::search {
namespace {

void require_scorable(const Rows& rows, const Names& names, const Knowledge& knowledge) {
  const auto states = [&](VertexId v) {
    return rows.is_measurement(v) ? 1 : static_cast<double>(rows.state_counts[v]);
  };
  for (VertexId v; v < names.size(); ++v) {
    double cells = states(v);
    for (const VertexId other : knowledge.required(v)) {
      if (knowledge.allows(other, v)) cells *= states(other);
    }
    if (cells > kMostFamilyCells) {
      throw LimitError(fmt::format(
          "the required edges could give '{}' a table of {:.3g} cells, and the limit is {}; "
          "require fewer, or give them directions",
          names[v], cells, kMostFamilyCells));
    }
  }
}

}  // namespace

Dag best_dag(const Score& score, const Knowledge& knowledge, Dag start, const DagOptions& options) {
  return options.searches_orders
             ? search_orders(score, knowledge, std::move(start), options.seed, options.progress)
             : hill_climb(score, knowledge, std::move(start), options.tabu, options.progress);
}

Dag best_dag(const Rows& rows, const Regimes& regimes, const Names& names,
             const Knowledge& knowledge, const DagOptions& options) {
  if (is_better_repeated(rows)) return best_dag(repeated(rows), regimes, names, knowledge, options);
  Dag dag = required_dag(knowledge, knowledge.order(names));
  require_scorable(rows, names, knowledge);
  const Prices prices = prices_of(options.criterion, total_weight(rows), names.size());
  const PricedScore::Price flat = [&](VertexId, VertexId) { return prices.edge; };
  const auto score_of = [&](const Rows& complete) {
    return rows.values.empty()
               ? count_score(complete, regimes, options.criterion, options.sample_size)
               : gaussian_score(complete, regimes, options.criterion);
  };
  if (!has_missing_cells(rows)) {
    const auto unpriced = score_of(rows);
    const PricedScore score(*unpriced, flat);
    dag = best_dag(score, knowledge, std::move(dag), options);
    if (options.take_score) {
      double total = 0;
      for (VertexId v; v < dag.size(); ++v) total += score.around(v, dag[v]).score;
      options.take_score(total);
    }
    return dag;
  }

  Imputation imputation(rows, regimes, options.seed);
  const auto improve = [&](const PricedScore::Price& price, const DagOptions& how) {
    const auto score = score_of(imputation.rows());
    const ImputedScore imputed(*score, imputation, prices.parameter);
    dag = best_dag(PricedScore(imputed, price), knowledge, std::move(dag), how);
  };
  // Cells drawn with an edge in place bear it out, so in the end it must pay for them too.
  const PricedScore::Price by_rows_seen = [&](VertexId a, VertexId b) {
    return (prices.edge + 1) / imputation.share_observed(a, b) - 1;
  };
  const DagOptions quickly{.searches_orders = false, .tabu = 0, .progress = options.progress};
  constexpr int kRounds = 8;
  constexpr int kDrawsPerRound = 5;
  Reporter reporter(options.progress, "drawing missing cells");
  for (int round = 0; round < kRounds; ++round) {
    improve(round < kRounds / 2 ? flat : by_rows_seen, round == kRounds / 2 ? options : quickly);
    for (int draw = 0; draw < kDrawsPerRound; ++draw) {
      imputation.redraw(dag);
      reporter.report(static_cast<double>(round) / kRounds);
    }
  }
  improve(by_rows_seen, options);
  return dag;
}

Pattern class_of(const Dag& dag, const Regimes& regimes, const Names& names,
                 const Knowledge& knowledge) {
  const auto has = [](std::span<const VertexId> set, VertexId v) {
    return std::ranges::binary_search(set, v);
  };
  std::vector<Edge> arrows;
  std::vector<Edge> undirected;
  for (VertexId to; to < dag.size(); ++to) {
    for (const VertexId from : dag[to]) {
      const auto is_unmarried = [&](VertexId other) {
        return other != from && !has(dag[other], from) && !has(dag[from], other);
      };
      const auto splits = [&](const auto& set) { return has(set, from) != has(set, to); };
      const bool is_directed = !knowledge.allows(to, from) ||
                               std::ranges::any_of(regimes, splits) ||
                               std::ranges::any_of(dag[to], is_unmarried);
      (is_directed ? arrows : undirected).push_back({from, to});
    }
  }
  return apply_meek_rules(Pattern(names, std::move(arrows), std::move(undirected)));
}

}  // namespace hyperdo::search
