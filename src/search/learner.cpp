#include "search/learner.hpp"

#include "hyperdo/core/error.hpp"
#include "search/best_dag.hpp"
#include "search/best_hypergraph.hpp"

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

}  // namespace

Finding find_in_categories(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  if (options.kind == StructureKind::kHypergraph) return best_hypergraph(rows, problem, options);

  if (options.kind == StructureKind::kChain) throw InputError("no learner finds chain graphs");
  if (options.method == DagMethod::kPc) throw InputError("no learner runs PC");

  return find_by_score(rows, problem, options);
}

}  // namespace hyperdo::search
