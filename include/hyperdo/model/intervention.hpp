#pragma once

#include <span>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// Adds `amount` to the log potential of one state; or to a measurement's mean given its parents
/// and neighbours, in which case the setting only names it. The variable keeps its feedback.
struct Shift {
  Setting setting;
  double amount = 0;
};

/// The settings sorted by variable, without repeats. Throws InputError if one is unknown, or if a
/// variable is set to two states.
std::vector<Setting> checked_intervention(const Model& model, std::span<const Setting> settings);

/// The model after do(settings), by equations 7 and 8: the hyperedges are redirected as they were
/// declared, and each intervened variable gets a point mass.
Model intervene(const Model& model, std::span<const Setting> settings);

}  // namespace hyperdo
