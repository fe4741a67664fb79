#pragma once

#include <vector>

#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

/// The canonical hyperedges of the arrows and lines, which must not repeat, ordered by head. Those
/// of the form ({}, {v}) are implicit, and left out. Throws LimitError past `kMaxCanonicalSize`.
std::vector<Hyperedge> canonical_hyperedges(const Statements& graph, const Progress& progress);

}  // namespace hyperdo
