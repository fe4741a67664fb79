#include "infer/contraction.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "infer/search.hpp"

namespace hyperdo {
namespace {

constexpr auto kNone = ContractionTree::kNone;

std::span<const std::uint32_t> scope_of(const ContractionTree::Node& node) {
  return {node.scope.data(), node.scope.size()};
}

}  // namespace

Contractor::Contractor(Circuit& circuit, const Progress& progress)
    : circuit_(circuit),
      reporter_(progress, "planning"),
      position_(circuit.batch_variable()),
      seen_(circuit.batch_variable()) {}

Product Contractor::product_of(std::vector<Factor> factors, std::span<const std::uint32_t> kept) {
  Product product{std::move(factors), {}, {}};
  Network& network = product.network;
  product.variables.reserve(product.factors.size());
  network.sizes.reserve(product.factors.size());
  ++stamp_;
  Scope scope;
  for (const Factor& factor : product.factors) {
    scope.clear();
    for (const Axis& axis : circuit_[factor.tensor].axes) {
      if (axis.variable == circuit_.batch_variable()) continue;
      if (std::exchange(seen_[axis.variable], stamp_) != stamp_) {
        position_[axis.variable] = static_cast<std::uint32_t>(network.sizes.size());
        product.variables.push_back(axis.variable);
        network.sizes.push_back(axis.size);
      }
      scope.push_back(position_[axis.variable]);
    }
    network.scopes.push_back({scope.data(), scope.size()});
  }
  network.kept.resize(network.sizes.size());
  for (const std::uint32_t variable : kept) {
    if (seen_[variable] == stamp_) network.kept[position_[variable]] = true;
  }
  return product;
}

Ordering Contractor::first_ordering(const Product& product) {
  return quick_ordering(product.network, reporter_);
}

std::vector<TensorId> Contractor::Pass::results() const {
  std::vector<TensorId> tensors;
  tensors.reserve(tree.roots.size());
  for (const std::uint32_t root : tree.roots) {
    if (values[root] != Circuit::kOne) tensors.push_back(values[root]);
  }
  return tensors;
}

/// Ranks the variables by when they are eliminated. Returns how many each node eliminates.
std::vector<std::uint32_t> Contractor::rank_variables(const Pass& pass) {
  std::vector<std::uint32_t> eliminated(pass.tree.nodes.size());
  std::uint32_t rank = std::numeric_limits<std::uint32_t>::max();
  ++stamp_;
  const auto rank_new = [&](std::uint32_t node) {
    std::uint32_t count = 0;
    for (const std::uint32_t variable : pass.tree.nodes[node].scope) {
      if (std::exchange(seen_[variable], stamp_) == stamp_) continue;
      circuit_.set_rank(variable, --rank);
      ++count;
    }
    return count;
  };
  std::ranges::for_each(pass.tree.roots, rank_new);
  for (auto node = pass.bottom_up.rbegin(); node != pass.bottom_up.rend(); ++node) {
    for (const auto child : {pass.tree.nodes[*node].left, pass.tree.nodes[*node].right}) {
      if (child != kNone) eliminated[*node] += rank_new(child);
    }
  }
  return eliminated;
}

Contractor::Pass Contractor::reduce(const Product& product, Ordering start, double passes,
                                    Reduction reduction) {
  auto tree = search_tree(product.network, std::move(start), passes, reporter_);
  if (!tree) throw Hopeless();
  Pass pass{std::move(*tree), {}, {}};
  for (ContractionTree::Node& node : pass.tree.nodes) {
    for (std::uint32_t& variable : node.scope) variable = product.variables[variable];
  }
  pass.bottom_up = pass.tree.bottom_up();
  pass.values.resize(pass.tree.nodes.size());
  const std::vector<std::uint32_t> eliminated = rank_variables(pass);

  std::vector<std::optional<std::uint32_t>> heads(pass.tree.nodes.size());
  for (const std::uint32_t i : pass.bottom_up) {
    const ContractionTree::Node& node = pass.tree.nodes[i];
    if (node.left == kNone) {
      heads[i] = product.factors[i].heads;
      pass.values[i] = product.factors[i].tensor;
      continue;
    }
    const auto left_heads = heads[node.left];
    const auto right_heads = node.right == kNone ? std::optional(0U) : heads[node.right];
    if (left_heads && right_heads) heads[i] = *left_heads + *right_heads - eliminated[i];
    const TensorId right = node.right == kNone ? Circuit::kOne : pass.values[node.right];
    pass.values[i] = heads[i] == 0U ? Circuit::kOne
                                    : circuit_.contract(pass.values[node.left], right,
                                                        scope_of(node), reduction);
  }
  return pass;
}

std::vector<TensorId> Contractor::sum(std::vector<Factor> factors,
                                      std::span<const std::uint32_t> kept) {
  const Product product = product_of(std::move(factors), kept);
  return reduce(product, first_ordering(product), 1, Reduction::kSum).results();
}

std::vector<TensorId> Contractor::maximise(std::span<const TensorId> tensors,
                                           std::vector<Choice>& choices) {
  std::vector<Factor> factors;
  factors.reserve(tensors.size());
  for (const TensorId tensor : tensors) factors.push_back({tensor});
  const Product product = product_of(std::move(factors));
  const Pass pass = reduce(product, first_ordering(product), 1, Reduction::kMax);
  for (const std::uint32_t i : pass.bottom_up) {
    const ContractionTree::Node& node = pass.tree.nodes[i];
    if (node.left == kNone) continue;
    choices.push_back(
        {circuit_[pass.values[node.left]].latest,
         node.right == kNone ? Circuit::kOne : circuit_[pass.values[node.right]].latest});
  }
  return pass.results();
}

/// A variable's marginal is any node that has it, times the derivative there. Picks the cheapest
/// node for each wanted variable, and marks the nodes whose derivatives those need.
std::vector<std::uint32_t> Contractor::choose_sources(const Pass& pass,
                                                      std::span<const std::uint32_t> wanted,
                                                      std::vector<bool>& differentiated) {
  const auto& nodes = pass.tree.nodes;
  ++stamp_;
  for (std::uint32_t i = 0; i < wanted.size(); ++i) {
    seen_[wanted[i]] = stamp_;
    position_[wanted[i]] = i;
  }
  std::vector<std::uint32_t> parent(nodes.size(), kNone);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].left != kNone) parent[nodes[i].left] = i;
    if (nodes[i].right != kNone) parent[nodes[i].right] = i;
  }
  const auto holders = Lists<std::uint32_t>::grouped(wanted.size(), [&](auto add) {
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
      for (const std::uint32_t variable : nodes[i].scope) {
        if (seen_[variable] == stamp_) add(position_[variable], i);
      }
    }
  });
  const auto cycles_from = [&](std::uint32_t node) {
    double cycles = nodes[node].entries;
    for (int steps = 0; steps < 4 && parent[node] != kNone && !differentiated[node]; ++steps) {
      node = parent[node];
      cycles += nodes[node].cycles;
    }
    return cycles;
  };
  // Variables that few nodes have leave little choice, so they go first.
  std::vector<std::uint32_t> sources(wanted.size());
  for (const bool scarce : {true, false}) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if ((holders[i].size() <= 2) != scarce) continue;
      sources[i] = std::ranges::min(holders[i], {}, cycles_from);
      for (auto node = sources[i]; node != kNone && !differentiated[node]; node = parent[node]) {
        differentiated[node] = true;
      }
    }
  }
  return sources;
}

template <class Read>
void Contractor::differentiate(const Pass& pass, const std::vector<bool>& differentiated,
                               Read read) {
  const auto& nodes = pass.tree.nodes;
  std::vector<TensorId> derivatives(nodes.size(), Circuit::kOne);
  for (auto at = pass.bottom_up.rbegin(); at != pass.bottom_up.rend(); ++at) {
    if (!differentiated[*at]) continue;
    read(*at, derivatives[*at]);
    const ContractionTree::Node& node = nodes[*at];
    for (const auto& [child, other] : {std::pair(node.left, node.right), {node.right, node.left}}) {
      if (child == kNone || !differentiated[child]) continue;
      derivatives[child] =
          circuit_.contract(derivatives[*at], other == kNone ? Circuit::kOne : pass.values[other],
                            scope_of(nodes[child]));
    }
  }
}

std::vector<TensorId> Contractor::sum_with_marginals(const Product& product, Ordering start,
                                                     std::span<const std::uint32_t> wanted,
                                                     std::span<TensorId> marginals) {
  const Pass pass = reduce(product, std::move(start), wanted.size() > 2 ? 3 : 1.5, Reduction::kSum);
  const auto& nodes = pass.tree.nodes;
  std::vector<bool> differentiated(nodes.size());
  const std::vector<std::uint32_t> sources = choose_sources(pass, wanted, differentiated);
  const auto read_at = Lists<std::uint32_t>::grouped(nodes.size(), [&](auto add) {
    for (std::size_t i = 0; i < wanted.size(); ++i) add(sources[i], wanted[i]);
  });

  differentiate(pass, differentiated, [&](std::uint32_t node, TensorId derivative) {
    for (const std::uint32_t& variable : read_at[node]) {
      marginals[variable] = circuit_.contract(pass.values[node], derivative, {&variable, 1});
    }
  });
  return pass.results();
}

std::vector<TensorId> Contractor::sum_with_margins(std::vector<Factor>& factors,
                                                   const std::vector<bool>& wanted) {
  const Product product = product_of(factors);
  const Pass pass = reduce(product, first_ordering(product), 3, Reduction::kSum);
  differentiate(pass, std::vector<bool>(pass.values.size(), true),
                [&](std::uint32_t node, TensorId derivative) {
                  if (node >= factors.size() || !wanted[node]) return;
                  factors[node].tensor = circuit_.contract(pass.values[node], derivative,
                                                           scope_of(pass.tree.nodes[node]));
                });
  return pass.results();
}

}  // namespace hyperdo
