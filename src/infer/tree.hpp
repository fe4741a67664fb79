#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "infer/elimination.hpp"

namespace hyperdo {

using Scope = boost::container::small_vector<std::uint32_t, 8>;

/// The order in which a network's tables are multiplied, two at a time. A variable is eliminated as
/// soon as no other table has it, so a clique is passed over but never stored.
struct ContractionTree {
  static constexpr auto kNone = std::numeric_limits<std::uint32_t>::max();

  /// One of the network's tables; or the product of `left` and `right`; or `left` alone, reduced.
  struct Node {
    std::uint32_t left = kNone;
    std::uint32_t right = kNone;
    Scope scope;
    double entries = 1;
    /// The estimated time to compute it from its children.
    double cycles = 0;
  };

  /// The network's tables come first, in their order.
  std::vector<Node> nodes;
  /// Their product is the result. They hold only kept variables.
  std::vector<std::uint32_t> roots;

  double cycles() const;
  /// Children before parents, one subtree at a time.
  std::vector<std::uint32_t> bottom_up() const;
};

/// The estimated time of a node with so many multiply-adds and entries.
constexpr double node_cycles(double products, double entries) {
  return 50 + 0.3 * products + 1.5 * entries;
}

/// The tree that bucket elimination follows. `order` has every variable that is not kept.
ContractionTree bucket_tree(const Network& network, std::span<const std::uint32_t> order);

}  // namespace hyperdo
