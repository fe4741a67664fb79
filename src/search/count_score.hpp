#pragma once

#include <memory>

#include "data/row_parts.hpp"
#include "hyperdo/search/criterion.hpp"
#include "learn/design.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

/// No family is scored whose table has more cells.
inline constexpr std::size_t kMostFamilyCells = 65'000;

/// A score of categorical rows with no missing cell, which must outlive it. A row does not count
/// for a variable that it was intervened on. Edges are not priced. `sample_size` is BDeu's.
std::unique_ptr<Score> count_score(const Rows& rows, const Regimes& regimes, Criterion criterion,
                                   double sample_size);

}  // namespace hyperdo::search
