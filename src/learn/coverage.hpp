#pragma once

#include <vector>

#include "hyperdo/model/fit_record.hpp"
#include "learn/tally.hpp"

namespace hyperdo {

/// Fills in each component's coverage, for each hyperedge and member in it. Returns the same for
/// the rows in which any member of the hyperedge responds: no row has a say in the other cells.
std::vector<Coverage> add_coverage(const Design& design, const Tally& tally, FitRecord& record);

/// Adds each member's coverage given all the variables of its undetermined terms. Variables that
/// move together leave terms open, though each hyperedge has data throughout.
void add_coverage_of_open_terms(const Design& design, const Tally& tally, FitRecord& record);

}  // namespace hyperdo
