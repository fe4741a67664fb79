#pragma once

#include <vector>

#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo {

/// Each vertex's chain component, numbered so that parents come first. Reads only the vertices and
/// hyperedges of `graph`. Throws InputError with a partially directed cycle if there is one.
std::vector<ComponentId> ordered_components(const Hypergraph& graph);

}  // namespace hyperdo
