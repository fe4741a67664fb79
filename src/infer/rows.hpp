#pragma once

#include <cstddef>
#include <optional>

#include "infer/plan_cache.hpp"
#include "infer/request.hpp"

namespace hyperdo {

/// Throws InputError, with the row and column, unless `rows` fits the model.
void check_rows(const Model& model, const EvidenceRows& rows);

/// `conditions`, with one row's cells seen too.
Conditions with_row(Conditions conditions, const EvidenceRows& rows, std::size_t row);

/// Each row's marginals. A row whose evidence is impossible has a log probability of minus
/// infinity.
///
/// Rows share one plan, side by side in vector lanes, unless it is quicker to slice each row's
/// cells out of the tables, with a plan for each pattern of missing cells.
RowMarginals marginals_of_rows(PlanCache& plans, std::span<const VertexId> targets,
                               const EvidenceRows& rows, const Conditions& conditions,
                               const QueryOptions& options);

}  // namespace hyperdo
