#pragma once

#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Takes the number from each term of a full table that contrasts a setting of the parents without
/// data. Only the prior would speak there.
void blank_unseen_terms(const Model& model, FitRecord& record);

}  // namespace hyperdo
