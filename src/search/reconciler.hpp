#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "graph/mixed_graph.hpp"
#include "search/arrow_evidence.hpp"

namespace hyperdo::search {

struct Reconciled {
  /// A DAG, or a chain graph.
  MixedGraph graph;
  /// The arrows that knowledge or an experiment determines.
  std::vector<Edge> fixed;
  std::vector<std::string> conflicts;
};

/// Directs the skeleton by the knowledge, then by the claims in turn, skipping those that
/// contradict what is there. Where the other edges can only be directed with a collider or complex
/// that nothing claimed, it overrules the least evidence.
Reconciled reconcile(const SeparatorSearch& search, const Skeleton& skeleton,
                     std::span<const ArrowClaim> claims);

}  // namespace hyperdo::search
