#pragma once

#include <span>
#include <vector>

#include "hyperdo/model/intervention.hpp"

namespace hyperdo {

/// The largest shift of a log potential, either way.
inline constexpr double kLargestShift = 1e6;

/// The variables that a policy governs, which are those in its heads, in increasing order.
std::vector<VertexId> governed_by(std::span<const Potential> policy);

/// The model after all three kinds of intervention, with the same variables. Each variable that the
/// policy governs is redirected, and then follows the policy's potentials; the shifts multiply into
/// whatever mechanism then holds; and a setting overrides both. Throws InputError for a bad table
/// or amount, and for a policy that makes a cycle, which the message spells out.
Model intervene(const Model& model, std::span<const Setting> settings,
                std::span<const Shift> shifts, std::span<const Potential> policy);

}  // namespace hyperdo
