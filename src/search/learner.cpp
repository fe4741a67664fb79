#include "search/learner.hpp"

#include <algorithm>
#include <utility>

#include "search/best_dag.hpp"
#include "search/best_hypergraph.hpp"
#include "search/count_tests.hpp"
#include "search/pc.hpp"
#include "search/repeated_rows.hpp"
#include "search/term_rules.hpp"

namespace hyperdo::search {
namespace {

Finding find_by_score(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  // Past this, searching the orders can take minutes where hill climbing takes seconds.
  constexpr std::size_t kMostOrderedByDefault = 250;
  DagOptions how{.searches_orders = options.method ? options.method == DagMethod::kOrders
                                                   : problem.names.size() <= kMostOrderedByDefault,
                 .seed = options.seed,
                 .progress = options.progress};
  how.criterion = options.criterion.value_or(how.criterion);
  how.sample_size = options.sample_size.value_or(how.sample_size);
  how.tabu = options.tabu.value_or(how.tabu);
  const Dag dag = best_dag(rows, problem.regimes, problem.names, problem.knowledge, how);
  return {class_of(dag, problem.regimes, problem.names, problem.knowledge)};
}

Finding find_by_counts(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (is_better_repeated(rows)) return find_by_counts(repeated(rows), problem, options);
  PcOptions how{.finds_chain_graph = options.kind == StructureKind::kChain,
                .max_given = options.max_given,
                .progress = options.progress};
  how.alpha = options.alpha.value_or(how.alpha);

  return find_by_tests(*count_tests(rows, problem.regimes), problem, how);
}

/// Where the knowledge does not divide the variables into blocks, a chain graph does.
Finding find_hyperedges(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (problem.refine || known_blocks(problem)) return best_hypergraph(rows, problem, options);
  Finding chain =
      find_by_counts(rows, problem, {.kind = StructureKind::kChain, .progress = options.progress});
  Problem ordered = problem;
  ordered.refine = std::move(chain.structure);
  Finding found = best_hypergraph(rows, ordered, options);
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

Finding find_in_categories(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (options.kind == StructureKind::kHypergraph) return find_hyperedges(rows, problem, options);
  if (options.kind == StructureKind::kChain) return find_by_counts(rows, problem, options);
  Finding found = options.method == DagMethod::kPc ? find_by_counts(rows, problem, options)
                                                   : find_by_score(rows, problem, options);
  found.pattern = with_copies_undecided(found.pattern, problem);
  return found;
}

}  // namespace hyperdo::search
