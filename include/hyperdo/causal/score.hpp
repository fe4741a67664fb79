#pragma once

#include <vector>

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// Entry k is the probability that exactly k of the outcome's events occur, up to the number of its
/// variables. Each entry, however small, is exact to rounding, since nothing is subtracted. The
/// cost is that of one query times a polynomial in that number. Throws what `Engine::marginals`
/// throws.
std::vector<double> score_distribution(const Engine& engine, const Outcome& outcome,
                                       const Conditions& conditions = {},
                                       const QueryOptions& options = {});

}  // namespace hyperdo
