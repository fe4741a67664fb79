#pragma once

#include "search/learner.hpp"

namespace hyperdo::search {

/// Selects hyperedges by the extended BIC of each variable's conditional, given the rest of its
/// block and the earlier ones. Each conditional proposes terms, and a term stays if it pays its
/// price on average over the conditionals of its head.
Finding best_hypergraph(const Rows& rows, const Problem& problem, const LearnOptions& options);

/// Some hyperedges, with their shadow as the pattern.
Finding finding_of(Statements hyperedges);

}  // namespace hyperdo::search
