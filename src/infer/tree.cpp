#include "infer/tree.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hyperdo {
namespace {

/// Works on ranks in the elimination order, with sorted scopes, so that a table's first variable
/// names its bucket.
class TreeBuilder {
 public:
  TreeBuilder(const Network& network, std::span<const std::uint32_t> order)
      : eliminated_(order.size()), bucket_heads_(order.size(), ContractionTree::kNone) {
    std::vector<std::uint32_t> rank_of(network.sizes.size());
    ranks_.reserve(rank_of.size());
    const auto append = [&](std::uint32_t variable) {
      rank_of[variable] = static_cast<std::uint32_t>(ranks_.size());
      ranks_.push_back({variable, 0, static_cast<double>(network.sizes[variable])});
    };
    std::ranges::for_each(order, append);
    for (std::uint32_t variable = 0; variable < rank_of.size(); ++variable) {
      if (network.kept[variable]) append(variable);
    }
    tree_.nodes.reserve(2 * network.scopes.size() + order.size());
    next_in_bucket_.resize(tree_.nodes.capacity());
    for (std::uint32_t i = 0; i < network.scopes.size(); ++i) {
      ContractionTree::Node& leaf = tree_.nodes.emplace_back();
      for (const std::uint32_t variable : network.scopes[i]) {
        leaf.scope.push_back(rank_of[variable]);
        leaf.entries *= network.sizes[variable];
        ++ranks_[rank_of[variable]].holders;
      }
      std::sort(leaf.scope.begin(), leaf.scope.end());
      file(i);
    }
  }

  ContractionTree build() && {
    std::vector<std::uint32_t> bucket;
    for (const std::uint32_t& head : bucket_heads_) {
      bucket.clear();
      for (auto node = head; node != ContractionTree::kNone; node = next_in_bucket_[node]) {
        bucket.push_back(node);
      }
      if (!bucket.empty()) {
        file(bucket.size() == 1 ? merge(bucket[0], ContractionTree::kNone) : merge_all(bucket));
      }
    }
    for (ContractionTree::Node& node : tree_.nodes) {
      for (std::uint32_t& rank : node.scope) rank = ranks_[rank].variable;
    }
    return std::move(tree_);
  }

 private:
  struct Rank {
    std::uint32_t variable;
    std::uint32_t holders;  // Tables not yet merged that have it.
    double size;
  };

  void file(std::uint32_t node) {
    const Scope& scope = tree_.nodes[node].scope;
    if (scope.empty() || scope.front() >= eliminated_) return tree_.roots.push_back(node);
    next_in_bucket_[node] = std::exchange(bucket_heads_[scope.front()], node);
  }

  /// Calls `visit(rank, in_both)` on the union of two scopes.
  template <class Visit>
  static void for_union(const Scope& a, const Scope& b, Visit visit) {
    for (auto x = a.begin(), y = b.begin(); x != a.end() || y != b.end();) {
      const std::uint32_t next_a = x != a.end() ? *x : ContractionTree::kNone;
      const std::uint32_t next_b = y != b.end() ? *y : ContractionTree::kNone;
      visit(std::min(next_a, next_b), next_a == next_b);
      x += next_a <= next_b ? 1 : 0;
      y += next_b <= next_a ? 1 : 0;
    }
  }

  std::uint32_t merge(std::uint32_t left, std::uint32_t right) {
    static const Scope nothing;
    ContractionTree::Node& node = tree_.nodes.emplace_back();
    node.left = left;
    node.right = right;
    double products = 1;
    for_union(tree_.nodes[left].scope,
              right == ContractionTree::kNone ? nothing : tree_.nodes[right].scope,
              [&](std::uint32_t rank, bool in_both) {
                Rank& entry = ranks_[rank];
                products *= entry.size;
                entry.holders -= in_both ? 1 : 0;
                if (entry.holders == 1 && rank < eliminated_) return;
                node.scope.push_back(rank);
                node.entries *= entry.size;
              });
    node.cycles = node_cycles(products, node.entries);
    return static_cast<std::uint32_t>(tree_.nodes.size() - 1);
  }

  /// Merges the smallest table with whichever of the next few makes the smallest product, and so
  /// on.
  std::uint32_t merge_all(std::vector<std::uint32_t>& bucket) {
    constexpr std::size_t kCandidates = 8;
    const auto larger = [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(tree_.nodes[a].entries, a) > std::pair(tree_.nodes[b].entries, b);
    };
    std::sort(bucket.begin(), bucket.end(), larger);
    while (bucket.size() > 2) {
      const std::uint32_t smallest = bucket.back();
      bucket.pop_back();
      const std::size_t first = bucket.size() - std::min(bucket.size(), kCandidates);
      std::size_t best = 0;
      double least = std::numeric_limits<double>::infinity();
      for (std::size_t i = bucket.size(); i-- > first;) {
        if (tree_.nodes[bucket[i]].entries >= least) break;
        double products = 1;
        for_union(tree_.nodes[smallest].scope, tree_.nodes[bucket[i]].scope,
                  [&](std::uint32_t rank, bool) { products *= ranks_[rank].size; });
        if (products < least) best = i;
        least = std::min(least, products);
      }
      bucket[best] = merge(bucket[best], smallest);
      for (; best > first && larger(bucket[best], bucket[best - 1]); --best) {
        std::swap(bucket[best], bucket[best - 1]);
      }
    }
    return merge(bucket[0], bucket[1]);
  }

  std::size_t eliminated_;
  std::vector<Rank> ranks_;
  std::vector<std::uint32_t> bucket_heads_;
  std::vector<std::uint32_t> next_in_bucket_;
  ContractionTree tree_;
};

}  // namespace

double ContractionTree::cycles() const {
  double total = 0;
  for (const Node& node : nodes) total += node.cycles;
  return total;
}

std::vector<std::uint32_t> ContractionTree::bottom_up() const {
  std::vector<std::uint32_t> order;
  order.reserve(nodes.size());
  for (std::vector<std::uint32_t> stack = roots; !stack.empty();) {
    const Node& node = nodes[order.emplace_back(stack.back())];
    stack.pop_back();
    if (node.left != ContractionTree::kNone) stack.push_back(node.left);
    if (node.right != ContractionTree::kNone) stack.push_back(node.right);
  }
  std::ranges::reverse(order);
  return order;
}

ContractionTree bucket_tree(const Network& network, std::span<const std::uint32_t> order) {
  return TreeBuilder(network, order).build();
}

}  // namespace hyperdo
