#pragma once

#include <string>
#include <vector>

#include "search/learner.hpp"

namespace hyperdo::search {

/// Forbids every arrow from a measurement to a category, with a note. Throws InputError if the
/// knowledge leaves no other way to join two such, or the options do not suit measurements.
void put_categories_first(const Rows& rows, Problem& problem, const LearnOptions& options,
                          std::vector<std::string>& notes);

/// `find_in_rows`, which throws InputError for constant or collinear measurements.
Finding find_in_measurements(const Rows& rows, const Problem& problem, const LearnOptions& options);

}  // namespace hyperdo::search
