#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo::view {

/// Sorted, without repeats.
template <class Id>
std::vector<Id> as_set(std::span<const Id> ids) {
  std::vector<Id> set(ids.begin(), ids.end());
  std::sort(set.begin(), set.end());
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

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
