#include "infer/factoring.hpp"

#include <algorithm>
#include <utility>

namespace hyperdo {

Factoring::Factoring(const Model& model, const QueryShape& shape, Circuit& circuit,
                     Contractor& contractor)
    : model_(model),
      shape_(shape),
      circuit_(circuit),
      contractor_(contractor),
      variables_(model.variable_count()) {
  static constexpr double kOne = 1;
  bindings_.tables.push_back(&kOne);
  for (std::uint32_t i = 0; i < shape.fixed.size(); ++i) variables_[shape.fixed[i]].fixed = i;

  std::vector<VertexId> seeds = shape.targets;
  seeds.insert(seeds.end(), shape.fixed.begin(), shape.fixed.end());
  seeds.insert(seeds.end(), shape.weighted.begin(), shape.weighted.end());
  const auto intervened = std::span(shape.fixed).first(shape.intervened_count);
  components_ = anterior_components(model.graph(), seeds, flags_of(model.graph(), intervened));
  for (std::uint32_t component = 0; component < components_.size(); ++component) {
    for (const VertexId member : components_.members[component]) {
      variables_[member].component = component;
    }
  }
}

TensorId Factoring::input(const double* table, std::span<const VertexId> scope, double density,
                          std::uint32_t unsliced, bool varies, bool is_batched) {
  const auto index = static_cast<std::uint32_t>(bindings_.tables.size());
  bindings_.tables.push_back(table);
  boost::container::small_vector<Axis, 12> axes;
  std::uint32_t stride = 1;
  if (is_batched) axes.push_back({circuit_.batch_variable(), stride *= kBatchRows, 1});
  for (auto variable = scope.rbegin(); variable != scope.rend(); ++variable) {
    const auto size = static_cast<std::uint32_t>(model_.state_count(*variable));
    if (size == 1) continue;
    const VariableState& state = variables_[*variable];
    if (state.fixed == Target::kFree || (unsliced != kNone && state.component == unsliced)) {
      axes.push_back({static_cast<std::uint32_t>(*variable), size, stride});
    } else {
      bindings_.slices.push_back({index, state.fixed, stride});
      varies = true;
    }
    stride *= size;
  }
  std::reverse(axes.begin(), axes.end());
  return circuit_.input({axes.data(), axes.size()}, density, varies);
}

TensorId Factoring::potential(HyperedgeId edge, std::uint32_t unsliced) {
  if (shape_.goal == Goal::kMargins || shape_.goal == Goal::kProductMargins) {
    bindings_.changing.push_back({static_cast<std::uint32_t>(bindings_.tables.size()), edge});
    return input(nullptr, model_.graph().scope(edge), 1, unsliced, true);
  }
  const auto table = model_.table(edge);
  const double zeros =
      static_cast<double>(model_.zero_count(edge)) / static_cast<double>(table.size());
  return input(table.data(), model_.graph().scope(edge), 1 - zeros, unsliced);
}

TensorId Factoring::uniform(VertexId variable) {
  const std::size_t size = model_.state_count(variable);
  const auto& table = bindings_.own_tables.emplace_back(size, 1 / static_cast<double>(size));
  return input(table.data(), {&variable, 1}, 1);
}

TensorId Factoring::indicator(const Setting& setting) {
  auto& table = bindings_.own_tables.emplace_back(model_.state_count(setting.variable));
  table[setting.state] = 1;
  return input(table.data(), {&setting.variable, 1}, 1 / static_cast<double>(table.size()));
}

TensorId Factoring::likelihood(std::uint32_t weighted) {
  bindings_.weights.push_back({static_cast<std::uint32_t>(bindings_.tables.size()), weighted});
  return input(nullptr, {&shape_.weighted[weighted], 1}, 1, kNone, true,
               weighted + shape_.batched_count >= shape_.weighted.size());
}

std::vector<std::uint32_t> Factoring::free_parents(std::uint32_t component) const {
  std::vector<std::uint32_t> parents;
  for (const HyperedgeId edge : components_.hyperedges[component]) {
    for (const VertexId parent : model_.graph().tail(edge)) {
      if (is_free(parent)) parents.push_back(static_cast<std::uint32_t>(parent));
    }
  }
  return parents;
}

std::vector<Factor> Factoring::unsliced_potentials(std::uint32_t component) {
  std::vector<Factor> factors;
  for (const HyperedgeId edge : components_.hyperedges[component]) {
    factors.push_back({potential(edge, component)});
  }
  return factors;
}

std::vector<TensorId> Factoring::normaliser(std::uint32_t component) {
  return contractor_.sum(unsliced_potentials(component), free_parents(component));
}

std::vector<TensorId> Factoring::normaliser_for(VertexId variable) {
  return normaliser(variables_[variable].component);
}

void Factoring::add_conditional(std::uint32_t component, bool bears_evidence,
                                std::vector<Factor>& factors) {
  const auto members = components_.members[component];
  const auto edges = components_.hyperedges[component];
  const bool is_normalised =
      edges.empty() || (edges.size() == 1 && model_.is_normalised(edges[0]) &&
                        model_.graph().head(edges[0]).size() == members.size());
  if (edges.empty()) factors.push_back({uniform(members[0])});
  for (const HyperedgeId edge : edges) factors.push_back({potential(edge)});

  if (shape_.goal == Goal::kPartition || shape_.goal == Goal::kProductMargins) {
    if (edges.empty()) {
      const auto size = static_cast<double>(model_.state_count(members[0]));
      factors.push_back({input(bindings_.own_tables.emplace_back(1, size).data(), {}, 1)});
    }
    return;
  }
  if (is_normalised) {
    const auto heads = std::ranges::count_if(members, [&](VertexId v) { return is_free(v); });
    if (!bears_evidence && heads > 0) factors.back().heads = static_cast<std::uint32_t>(heads);
    return;
  }
  // A normaliser with no free parents is a number. It cancels from every answer but the evidence's
  // probability and an explanation's, whose denominator has only the families that bear evidence.
  const bool cancels =
      !shape_.wants_evidence && (bears_evidence || shape_.goal != Goal::kMostProbable);
  if (cancels && free_parents(component).empty()) return;
  for (const TensorId part : normaliser(component)) factors.push_back({circuit_.reciprocal(part)});
}

std::vector<bool> Factoring::components_bearing_evidence(
    const Lists<std::uint32_t>& parents) const {
  std::vector<bool> bears(components_.size());
  for (const auto* list : {&shape_.fixed, &shape_.weighted}) {
    for (const VertexId variable : *list) {
      if (variables_[variable].component != kNone) bears[variables_[variable].component] = true;
    }
  }
  for (std::size_t component = bears.size(); component-- > 0;) {
    if (!bears[component]) continue;
    for (const std::uint32_t parent : parents[component]) bears[parent] = true;
  }
  return bears;
}

Families Factoring::families() {
  // One more family takes the likelihoods of intervened variables, which are in no component.
  const std::size_t last = components_.size();
  Families families;
  families.parents = Lists<std::uint32_t>::grouped(last + 1, [&](auto add) {
    for (std::size_t component = 0; component < last; ++component) {
      for (const HyperedgeId edge : components_.hyperedges[component]) {
        for (const VertexId parent : model_.graph().tail(edge)) {
          if (is_free(parent)) add(component, variables_[parent].component);
        }
      }
    }
  });
  families.targets = Lists<std::uint32_t>::grouped(last + 1, [&](auto add) {
    for (const VertexId target : shape_.targets) {
      if (is_free(target)) add(variables_[target].component, static_cast<std::uint32_t>(target));
    }
  });
  families.bears_evidence = components_bearing_evidence(families.parents);
  families.bears_evidence.push_back(true);

  const auto likelihoods = Lists<std::uint32_t>::grouped(last + 1, [&](auto add) {
    for (std::uint32_t i = 0; i < shape_.weighted.size(); ++i) {
      add(std::min<std::size_t>(variables_[shape_.weighted[i]].component, last), i);
    }
  });
  std::vector<Factor> factors;
  for (std::uint32_t family = 0; family <= last; ++family) {
    factors.clear();
    if (family < last) add_conditional(family, families.bears_evidence[family], factors);
    for (const std::uint32_t i : likelihoods[family]) factors.push_back({likelihood(i)});
    families.factors.push_back(factors);
  }
  return families;
}

}  // namespace hyperdo
