#pragma once

#include <span>
#include <vector>

#include "hyperdo/model/intervention.hpp"

namespace hyperdo {

/// The Gaussian term of `edge` once some of its head has moved to the end of its tail.
Potential redirected_term(const Model& model, HyperedgeId edge, Hyperedge redirected);

/// Carries out the shifts of the measurements that are not set, on the model's new potentials.
void shift_measurements(std::vector<Potential>& potentials, const Model& model,
                        std::span<const Shift> shifts, const std::vector<bool>& is_set);

}  // namespace hyperdo
