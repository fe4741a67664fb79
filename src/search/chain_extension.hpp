#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "graph/mixed_graph.hpp"

namespace hyperdo::search {

/// Directs edges among `left` until it is a chain graph whose complexes use only the arrows that it
/// had. Vertices with the same group stay in one component. It takes terminal components away for
/// as long as there are any, and returns the vertices that remain: none, if such a graph exists.
std::vector<VertexId> extend_to_chain_graph(MixedGraph& graph, std::vector<VertexId> left,
                                            std::span<const std::size_t> group_of);

}  // namespace hyperdo::search
