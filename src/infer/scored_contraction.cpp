// The Contractor's passes that carry an expectation beside each probability.
#include <algorithm>
#include <utility>

#include "infer/contraction.hpp"

namespace hyperdo {
namespace {

/// The score of a product, by the product rule.
std::optional<TensorId> product_score(Circuit& circuit, const Scored& a, const Scored& b,
                                      std::span<const std::uint32_t> kept) {
  if (!a.score && !b.score) return std::nullopt;
  if (!a.score) return circuit.contract(a.weight, *b.score, kept);
  const TensorId from_a = circuit.contract(*a.score, b.weight, kept);
  return b.score ? circuit.add(from_a, circuit.contract(a.weight, *b.score, kept)) : from_a;
}

}  // namespace

Contractor::Pass Contractor::reduce_weights(std::span<const ScoredFactor> factors, double passes) {
  std::vector<Factor> weights;
  weights.reserve(factors.size());
  for (const ScoredFactor& factor : factors) weights.push_back({factor.value.weight});
  Product product = product_of(std::move(weights));
  product.network.scopes = {};
  for (const ScoredFactor& factor : factors) {
    Scope scope = factor.scope;
    for (std::uint32_t& variable : scope) variable = position_[variable];
    product.network.scopes.push_back({scope.data(), scope.size()});
  }
  Pass pass = reduce(product, first_ordering(product), passes, Reduction::kSum);

  // A score in one part counts in every other, so parts that fall apart are joined again.
  for (std::vector<std::uint32_t>& roots = pass.tree.roots; roots.size() > 1; roots.pop_back()) {
    const auto joined = static_cast<std::uint32_t>(pass.tree.nodes.size());
    pass.values.push_back(circuit_.contract(pass.values[roots[0]], pass.values[roots.back()], {}));
    pass.tree.nodes.push_back({std::exchange(roots[0], joined), roots.back(), {}});
    pass.bottom_up.push_back(joined);
  }
  return pass;
}

std::vector<Scored> Contractor::scored_derivatives(std::span<const ScoredFactor> factors,
                                                   bool wants_weights) {
  constexpr auto kNoNode = ContractionTree::kNone;
  const auto scores = std::ranges::count_if(
      factors, [](const ScoredFactor& factor) { return factor.value.score.has_value(); });
  const Pass pass = reduce_weights(factors, scores > 1 ? 8 : 3);
  const auto& nodes = pass.tree.nodes;
  const auto scope_at = [&](std::uint32_t node) {
    return std::span(nodes[node].scope.data(), nodes[node].scope.size());
  };

  std::vector<Scored> values(nodes.size());
  std::vector<bool> is_wanted(nodes.size());
  const auto value_at = [&](std::uint32_t i) { return i == kNoNode ? Scored() : values[i]; };
  for (const std::uint32_t i : pass.bottom_up) {
    const ContractionTree::Node& node = nodes[i];
    if (node.left == kNoNode) {
      values[i] = factors[i].value;
      is_wanted[i] = factors[i].is_wanted;
      continue;
    }
    values[i] = {pass.values[i],
                 product_score(circuit_, values[node.left], value_at(node.right), scope_at(i))};
    is_wanted[i] = is_wanted[node.left] || (node.right != kNoNode && is_wanted[node.right]);
  }

  std::vector<Scored> derivatives(nodes.size());
  for (auto at = pass.bottom_up.rbegin(); at != pass.bottom_up.rend(); ++at) {
    const ContractionTree::Node& node = nodes[*at];
    for (const auto& [child, sibling] :
         {std::pair(node.left, node.right), {node.right, node.left}}) {
      if (child == kNoNode || !is_wanted[child]) continue;
      const Scored other = value_at(sibling);
      derivatives[child].score = product_score(circuit_, derivatives[*at], other, scope_at(child));
      // Further down, the weight is multiplied only by the scores that are there.
      if (!wants_weights && !values[child].score) continue;
      derivatives[child].weight =
          circuit_.contract(derivatives[*at].weight, other.weight, scope_at(child));
    }
  }
  derivatives.resize(factors.size());
  return derivatives;
}

}  // namespace hyperdo
