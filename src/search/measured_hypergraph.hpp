#pragma once

#include "search/learner.hpp"

namespace hyperdo::search {

/// `best_hypergraph` for rows with measurements. A Gaussian has only pairwise terms, so each
/// measurement chooses its neighbours and parents, by the extended BIC of its regression on them.
/// Its categorical parents share one hyperedge.
Finding best_measured_hypergraph(const Rows& rows, const Problem& problem,
                                 const LearnOptions& options);

}  // namespace hyperdo::search
