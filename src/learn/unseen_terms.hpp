#pragma once

#include <span>

#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Takes the number from each term that contrasts a setting without data, or whose members never
/// respond. Only the prior would speak there. `of_cells` comes from `add_coverage`.
void blank_unseen_terms(const Model& model, std::span<const Coverage> of_cells, FitRecord& record);

}  // namespace hyperdo
