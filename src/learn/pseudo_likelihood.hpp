#pragma once

#include "learn/likelihood.hpp"

namespace hyperdo {

/// Besag's product of each member's conditional given all the rest, which needs no normaliser. It
/// refers to its arguments.
Objective pseudo_likelihood(const FittedComponent& component, const Statistics& statistics);

}  // namespace hyperdo
