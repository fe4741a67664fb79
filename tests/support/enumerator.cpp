#include "support/enumerator.hpp"

#include <algorithm>
#include <numeric>

namespace hyperdo::test {
namespace {

using States = std::vector<std::size_t>;

States sizes_of(const Model& model) {
  States sizes;
  for (VertexId v; v < model.variable_count(); ++v) sizes.push_back(model.state_count(v));
  return sizes;
}

/// Calls `visit(states, number)` on every setting in turn.
template <class Visit>
void for_each_setting(const States& sizes, Visit visit) {
  States states(sizes.size());
  for (std::size_t number = 0;; ++number) {
    visit(states, number);
    std::size_t v = sizes.size();
    while (v > 0 && ++states[v - 1] == sizes[v - 1]) states[--v] = 0;
    if (v == 0) return;
  }
}

std::size_t index_of(std::span<const VertexId> scope, const States& sizes, const States& states) {
  std::size_t index = 0;
  for (const VertexId v : scope) index = index * sizes[v] + states[v];
  return index;
}

long double product_of(const Model& model, std::span<const HyperedgeId> edges, const States& sizes,
                       const States& states) {
  long double product = 1;
  for (const HyperedgeId edge : edges) {
    product *= model.table(edge)[index_of(model.graph().scope(edge), sizes, states)];
  }
  return product;
}

bool agrees(std::span<const Setting> settings, const States& states) {
  return std::ranges::all_of(settings, [&](Setting s) { return states[s.variable] == s.state; });
}

long double likelihood_of(const Conditions& conditions, const States& states) {
  long double product = agrees(conditions.given, states) ? 1 : 0;
  for (const auto& [variable, weights] : conditions.likelihoods)
    product *= weights[states[variable]];
  return product;
}

struct Component {
  std::vector<HyperedgeId> edges;
  std::vector<VertexId> outside;
  std::size_t free_members = 0;
};

/// The components after redirection, each under the number of one member. Others are left empty.
std::vector<Component> components_of(const Model& model, const std::vector<bool>& intervened) {
  States label(model.variable_count());
  std::iota(label.begin(), label.end(), 0);
  std::vector<std::optional<std::size_t>> anchor(model.graph().hyperedge_count());
  for (HyperedgeId edge; edge < anchor.size(); ++edge) {
    for (const VertexId v : model.graph().head(edge)) {
      if (intervened[v]) continue;
      const std::size_t first = anchor[edge].value_or(v);
      anchor[edge] = first;
      std::ranges::replace(label, std::size_t{label[v]}, std::size_t{label[first]});
    }
  }
  std::vector<Component> components(label.size());
  for (HyperedgeId edge; edge < anchor.size(); ++edge) {
    if (const auto first = anchor[edge]) components[label[*first]].edges.push_back(edge);
  }
  for (std::size_t c = 0; c < components.size(); ++c) {
    for (VertexId v; v < label.size(); ++v) {
      if (label[v] == c && !intervened[v]) {
        ++components[c].free_members;
      } else {
        components[c].outside.push_back(v);
      }
    }
  }
  return components;
}

}  // namespace

std::optional<Enumeration> Enumeration::of(const Model& model, const Conditions& conditions) {
  Enumeration result;
  const States& sizes = result.sizes_ = sizes_of(model);
  std::vector<bool> intervened(sizes.size());
  for (const Setting& setting : conditions.intervention) intervened[setting.variable] = true;
  for_each_setting(sizes, [&](const States& states, std::size_t) {
    result.weights_.push_back(agrees(conditions.intervention, states) ? 1 : 0);
  });

  // A vanishing normaliser's parents can occur exactly if some setting that meets one is not ruled
  // out by the components whose normalisers are positive there.
  std::vector<bool> vanishes(result.weights_.size());
  for (const Component& component : components_of(model, intervened)) {
    if (component.free_members == 0) continue;
    std::vector<long double> normaliser(result.weights_.size());
    for_each_setting(sizes, [&](const States& states, std::size_t) {
      normaliser[index_of(component.outside, sizes, states)] +=
          product_of(model, component.edges, sizes, states);
    });
    for_each_setting(sizes, [&](const States& states, std::size_t number) {
      const long double z = normaliser[index_of(component.outside, sizes, states)];
      if (z == 0) {
        vanishes[number] = true;
      } else {
        result.weights_[number] *= product_of(model, component.edges, sizes, states) / z;
      }
    });
  }
  bool exists = true;
  for_each_setting(sizes, [&](const States& states, std::size_t number) {
    exists = exists && !(vanishes[number] && result.weights_[number] > 0);
    result.weights_[number] *= likelihood_of(conditions, states);
  });
  return exists ? std::optional(std::move(result)) : std::nullopt;
}

long double Enumeration::evidence() const { return std::reduce(weights_.begin(), weights_.end()); }

std::vector<long double> Enumeration::joint(std::span<const VertexId> targets) const {
  std::size_t size = 1;
  for (const VertexId target : targets) size *= sizes_[target];
  std::vector<long double> table(size);
  for_each_setting(sizes_, [&](const States& states, std::size_t number) {
    table[index_of(targets, sizes_, states)] += weights_[number];
  });
  const long double total = evidence();
  for (long double& entry : table) entry /= total;
  return table;
}

long double enumerated_partition(const Model& model, const Conditions& conditions) {
  std::vector<HyperedgeId> edges(model.graph().hyperedge_count());
  std::iota(edges.begin(), edges.end(), HyperedgeId(0));
  const States sizes = sizes_of(model);
  long double total = 0;
  for_each_setting(sizes, [&](const States& states, std::size_t) {
    total += product_of(model, edges, sizes, states) * likelihood_of(conditions, states);
  });
  return total;
}

}  // namespace hyperdo::test
