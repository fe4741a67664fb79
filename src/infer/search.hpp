#pragma once

#include <limits>
#include <optional>

#include "hyperdo/core/progress.hpp"
#include "infer/tree.hpp"

namespace hyperdo {

/// Past this many entries in its cliques, a plan is not worth finishing: some table of it would
/// need more than 1e24 bytes.
constexpr double kHopelessEntries = 0x1p128;

/// One greedy pass, which gives up at kHopelessEntries.
Ordering quick_ordering(const Network& network, Reporter& reporter);

/// Improves on `start` for about as long as `passes` passes over the tree would take. Effort is
/// counted in steps, not time, so the result repeats. Nothing if every order tried is hopeless.
std::optional<ContractionTree> search_tree(const Network& network, Ordering start, double passes,
                                           Reporter& reporter);

}  // namespace hyperdo
