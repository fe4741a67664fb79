#pragma once

#include <random>

#include "hyperdo/core/progress.hpp"
#include "infer/tree.hpp"

namespace hyperdo {

/// Regroups products, (a b) c to (a c) b, by simulated annealing on the costly part of the tree,
/// for about `cycles`. The result is usually cheaper, but not always.
ContractionTree anneal(const Network& network, ContractionTree tree, double cycles,
                       std::minstd_rand& random, Reporter& reporter);

}  // namespace hyperdo
