#include "infer/anneal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace hyperdo {
namespace {

constexpr double kMoveCycles = 200;
constexpr double kCostlyShare = 1e-3;  // Of the whole tree.
constexpr double kHottest = 0.2;       // The typical rise in cost that is accepted at first.

class Annealer {
 public:
  Annealer(const Network& network, ContractionTree& tree, std::minstd_rand& random)
      : sizes_(network.sizes), nodes_(tree.nodes), random_(random), marks_(sizes_.size()) {}

  /// Tries one regrouping below `top`, and accepts a rise in cost by up to `tolerance` times.
  void try_move(std::uint32_t top, double tolerance) {
    Node& parent = nodes_[top];
    const auto bits = random_() >> 8U;
    if ((bits & 1U) != 0) std::swap(parent.left, parent.right);
    if (nodes_[parent.left].right == ContractionTree::kNone) std::swap(parent.left, parent.right);
    Node& inner = nodes_[parent.left];
    if (inner.right == ContractionTree::kNone) return;
    if ((bits & 2U) != 0) std::swap(inner.left, inner.right);
    const Scope& a = nodes_[inner.left].scope;
    const Scope& b = nodes_[inner.right].scope;
    const Scope& c = nodes_[parent.right].scope;

    // The new inner product, a c, keeps the variables that b or the parent has.
    stamp_ += 2;
    double outer_products = nodes_[inner.right].entries;
    for (const std::uint32_t v : b) marks_[v].in_b = stamp_;
    for (const std::uint32_t v : parent.scope) {
      if (marks_[v].in_b != stamp_) outer_products *= sizes_[v];
      marks_[v].in_b = stamp_;
    }
    double inner_products = 1;
    double entries = 1;
    scope_.clear();
    for (const Scope* side : {&a, &c}) {
      for (const std::uint32_t v : *side) {
        if (std::exchange(marks_[v].seen, stamp_) == stamp_) continue;
        inner_products *= sizes_[v];
        if (marks_[v].in_b != stamp_) continue;
        entries *= sizes_[v];
        scope_.push_back(v);
      }
    }
    const double inner_cycles = node_cycles(inner_products, entries);
    const double parent_cycles = node_cycles(outer_products, parent.entries);
    if (inner_cycles + parent_cycles > (inner.cycles + parent.cycles) * tolerance) return;
    std::swap(inner.right, parent.right);
    inner.scope.assign(scope_.begin(), scope_.end());
    inner.entries = entries;
    inner.cycles = inner_cycles;
    parent.cycles = parent_cycles;
  }

  /// The products that, with a child, cost more than `threshold`.
  void list_costly(double threshold, std::vector<std::uint32_t>& costly) const {
    costly.clear();
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      if (node.right == ContractionTree::kNone) continue;
      if (node.cycles + std::max(nodes_[node.left].cycles, nodes_[node.right].cycles) > threshold) {
        costly.push_back(i);
      }
    }
  }

 private:
  using Node = ContractionTree::Node;
  struct Marks {
    std::uint32_t in_b = 0;
    std::uint32_t seen = 0;
  };

  const std::vector<std::uint32_t>& sizes_;
  std::vector<Node>& nodes_;
  std::minstd_rand& random_;
  std::vector<Marks> marks_;
  std::uint32_t stamp_ = 0;
  std::vector<std::uint32_t> scope_;
};

}  // namespace

ContractionTree anneal(const Network& network, ContractionTree tree, double cycles,
                       std::minstd_rand& random, Reporter& reporter) {
  Annealer annealer(network, tree, random);
  std::vector<std::uint32_t> costly;
  for (double spent = 0; spent < cycles;) {
    const double progress = spent / cycles;
    reporter.report(progress);
    const double total = tree.cycles();
    annealer.list_costly(std::max(total * kCostlyShare, 300.0), costly);
    if (costly.empty()) break;
    const double temperature = kHottest * std::max(0.0, 0.9 - progress);
    for (int sweep = 0; sweep < 4; ++sweep) {
      for (const std::uint32_t node : costly) {
        annealer.try_move(node, 1 - temperature * std::log(uniform(random)));
      }
    }
    spent += 4 * kMoveCycles * static_cast<double>(costly.size()) +
             6 * static_cast<double>(tree.nodes.size());
  }
  return tree;
}

}  // namespace hyperdo
