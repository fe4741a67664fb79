#pragma once

#include <span>

#include "infer/row_plans.hpp"

namespace hyperdo {

/// Throws InputError, with the row and column, unless `rows` fits the model.
void check_rows(const Model& model, const EvidenceRows& rows);

/// Each row's marginals. An impossible row has a log probability of minus infinity.
RowMarginals marginals_of_rows(PlanCache& plans, std::span<const VertexId> targets,
                               const EvidenceRows& rows, const Conditions& conditions,
                               QueryOptions options);

/// Answers in which every row is impossible. Their memory is taken from the limit in `options`.
RowMarginals empty_answers(const Model& model, std::span<const VertexId> targets,
                           const EvidenceRows& rows, QueryOptions& options);

/// Throws LimitError if `found` lacks the probability of its evidence.
void put_row(RowMarginals& answers, std::size_t row, const Marginals& found);

}  // namespace hyperdo
