#pragma once

#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo::view {

/// One potential: a redirected hyperedge, and the hyperedge that it came from.
struct Term {
  HyperedgeId source;
  Hyperedge hyperedge;
};

/// One chain component's distribution given its parents: its terms' product, normalised.
struct Factor {
  std::vector<VertexId> members;
  std::vector<VertexId> parents;
  std::vector<Term> terms;
};

/// The factorisation of the vertices that an intervention leaves free, in no particular notation.
/// Parents come before children, and a factor's lists are in increasing order.
std::vector<Factor> factors_of(const Hypergraph& graph, std::span<const VertexId> intervened);

/// "ψ1" for the first hyperedge's potential.
std::string potential_name(HyperedgeId edge);

}  // namespace hyperdo::view
