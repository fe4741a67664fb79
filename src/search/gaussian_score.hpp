#pragma once

#include <memory>
#include <span>

#include "hyperdo/data/rows.hpp"
#include "hyperdo/search/criterion.hpp"
#include "learn/design.hpp"
#include "learn/gaussian_scatter.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

/// No parent is added past this, since with fewer rows the best of many candidates always fits.
inline constexpr double kLeastRowsPerCoefficient = 3;

/// The parents and then the child, in the rows that did not intervene on the child.
RegressionColumns family_columns(const Rows& rows, const Regimes& regimes, VertexId child,
                                 std::span<const VertexId> parents);

/// `count_score` for rows with measurements and no missing cell. A measurement is a linear
/// regression on the measurements among its parents, with an intercept for each setting of the
/// categories there, and one variance. A category takes only categories as parents.
std::unique_ptr<Score> gaussian_score(const Rows& rows, const Regimes& regimes,
                                      Criterion criterion);

/// For measurements with missing cells, what `Neighbourhood::gains` has for `other` under BIC, on
/// the rows that have it, the child and the parents.
double gain_in_complete_rows(const Rows& rows, const Regimes& regimes, VertexId child,
                             const Parents& parents, VertexId other);

}  // namespace hyperdo::search
