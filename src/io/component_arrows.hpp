#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo {

/// Arrows that can hold any distribution of a chain component, given its parents: for each member,
/// in the order of their elimination, a hyperedge from what it is then joined to. A lone hyperedge
/// with one head keeps the order of its tail; other tails increase. Throws LimitError, naming
/// `format`, if a member of a larger component would have too many parents.
std::vector<Hyperedge> component_arrows(const Hypergraph& graph, ComponentId component,
                                        std::string_view format);

/// Adds a notice of what those arrows lose, if any component has several members.
void note_directed_components(std::vector<std::string>& notices, const Hypergraph& graph,
                              std::string_view format);

}  // namespace hyperdo
