#include "search/learner.hpp"

#include <algorithm>
#include <utility>

#include "data/row_parts.hpp"
#include "search/best_dag.hpp"
#include "search/best_hypergraph.hpp"
#include "search/count_tests.hpp"
#include "search/measured_hypergraph.hpp"
#include "search/measured_tests.hpp"
#include "search/pc.hpp"
#include "search/repeated_rows.hpp"
#include "search/term_rules.hpp"

namespace hyperdo::search {
namespace {

/// Otherwise searching the orders can take minutes where hill climbing takes seconds. A family with
/// a category needs a pass over the rows, and one of measurements does not.
bool are_orders_quick(const Rows& rows, std::size_t variables) {
  return variables <= 250 || (variables <= 1000 && category_count(rows, variables) <= 10);
}

Finding find_by_score(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  DagOptions how{.searches_orders = options.method ? options.method == DagMethod::kOrders
                                                   : are_orders_quick(rows, problem.names.size()),
                 .seed = options.seed,
                 .progress = options.progress};
  how.criterion = options.criterion.value_or(how.criterion);
  how.sample_size = options.sample_size.value_or(how.sample_size);
  how.tabu = options.tabu.value_or(how.tabu);
  std::optional<double> score;
  if (!rows.values.empty()) how.take_score = [&](double total) { score = total; };
  const Dag dag = best_dag(rows, problem.regimes, problem.names, problem.knowledge, how);
  return {.pattern = class_of(dag, problem.regimes, problem.names, problem.knowledge),
          .score = score};
}

Finding find_by_testing(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (is_better_repeated(rows)) return find_by_testing(repeated(rows), problem, options);
  PcOptions how{.finds_chain_graph = options.kind == StructureKind::kChain,
                .max_given = options.max_given,
                .progress = options.progress};
  how.alpha = options.alpha.value_or(how.alpha);
  const auto tests = (rows.values.empty() ? count_tests : measured_tests)(rows, problem.regimes);
  return find_by_tests(*tests, problem, how);
}

/// Where the knowledge does not divide the variables into blocks, a chain graph does.
Finding find_hyperedges(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  const auto select = rows.values.empty() ? best_hypergraph : best_measured_hypergraph;
  if (problem.refine || known_blocks(problem)) return select(rows, problem, options);
  Finding chain =
      find_by_testing(rows, problem, {.kind = StructureKind::kChain, .progress = options.progress});
  Problem ordered = problem;
  ordered.refine = std::move(chain.structure);
  Finding found = select(rows, ordered, options);
  found.conflicts = std::move(chain.conflicts);
  found.notes.emplace_back(
      "The known order has gaps, so the hyperedges refine a chain graph that was learned first; to "
      "try them all, put every variable in a tier or a block");
  found.notes.insert(found.notes.end(), chain.notes.begin(), chain.notes.end());
  return found;
}

/// Meek's rules point an edge away from the original's parents, but those may be the copy's.
Pattern with_copies_undecided(const Pattern& pattern, const Problem& problem) {
  std::vector<Edge> arrows;
  std::vector<Edge> undirected(pattern.undirected().begin(), pattern.undirected().end());
  for (const Edge arrow : pattern.arrows()) {
    const bool is_open = std::ranges::count(problem.copies, arrow) > 0 &&
                         problem.knowledge.allows(arrow.second, arrow.first);
    (is_open ? undirected : arrows).push_back(arrow);
  }
  return {pattern.names(), std::move(arrows), std::move(undirected)};
}

}  // namespace

Finding find_in_rows(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (options.kind == StructureKind::kHypergraph) return find_hyperedges(rows, problem, options);
  if (options.kind == StructureKind::kChain) return find_by_testing(rows, problem, options);
  Finding found = options.method == DagMethod::kPc ? find_by_testing(rows, problem, options)
                                                   : find_by_score(rows, problem, options);
  found.pattern = with_copies_undecided(found.pattern, problem);
  return found;
}

}  // namespace hyperdo::search
