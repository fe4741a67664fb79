#include "search/learner.hpp"

#include "search/best_dag.hpp"
#include "search/best_hypergraph.hpp"
#include "search/count_tests.hpp"
#include "search/pc.hpp"
#include "search/repeated_rows.hpp"

namespace hyperdo::search {
namespace {

Finding find_by_score(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  DagOptions how{.searches_orders = options.method != DagMethod::kHillClimbing,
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

}  // namespace

Finding find_in_categories(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (options.kind == StructureKind::kHypergraph) return best_hypergraph(rows, problem, options);

  if (options.kind == StructureKind::kChain || options.method == DagMethod::kPc) {
    return find_by_counts(rows, problem, options);
  }

  return find_by_score(rows, problem, options);
}

}  // namespace hyperdo::search
