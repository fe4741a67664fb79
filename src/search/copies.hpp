#pragma once

#include <vector>

#include "hyperdo/data/rows.hpp"
#include "learn/design.hpp"
#include "search/knowledge.hpp"

namespace hyperdo::search {

/// The data cannot say which of two columns has an edge if one is the other with its states
/// renamed, and given one, the other is independent of everything. So this forbids each such copy
/// all edges but one to the first column like it, and returns the pairs (original, copy). Columns
/// that knowledge or interventions tell apart are left alone, and so are constants and
/// measurements.
std::vector<Edge> attach_copies(const Rows& rows, const Regimes& regimes, Knowledge& knowledge);

}  // namespace hyperdo::search
