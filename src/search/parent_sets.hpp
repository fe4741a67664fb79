#pragma once

#include <boost/dynamic_bitset.hpp>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "search/knowledge.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

/// Where each vertex stands in an order.
using Ranks = std::span<const std::uint32_t>;
using VertexFlags = boost::dynamic_bitset<>;

/// The sets of parents that have been tried for one child, each with the steps that improve on it,
/// so that most choices count no rows (the grow-shrink trees of Andrews and others 2023). Safe to
/// share between threads.
class ParentSets {
 public:
  struct Choice {
    const Parents* parents = nullptr;
    double score = 0;
    /// The vertices that it would pay to add or remove.
    const VertexFlags* improvements = nullptr;
  };

  /// The arguments must outlive it.
  ParentSets(const Score& score, const Knowledge& knowledge, VertexId child);

  Choice scored(Parents parents);
  /// Chooses among the vertices before the child, by steepest ascent from the required ones. The
  /// score is minus infinity if one of those may not be a parent.
  Choice choose(Ranks ranks);
  /// Whether these parents come before the child, and include each required neighbour that does.
  bool suit(const Parents& parents, Ranks ranks) const;

 private:
  struct Node;
  struct Step {
    VertexId vertex;
    Node* next = nullptr;
  };
  struct Node {
    Choice choice;
    /// By decreasing gain.
    std::vector<Step> steps;
    VertexFlags improvements;
  };

  /// Lets go of the lock while it counts.
  Node& node_of(Parents parents, std::unique_lock<std::mutex>& lock);

  const Score& score_;
  const Knowledge& knowledge_;
  VertexId child_;
  std::mutex mutex_;
  std::map<Parents, Node> nodes_;
  /// That of no parents, once it is known.
  Node* root_ = nullptr;
};

}  // namespace hyperdo::search
