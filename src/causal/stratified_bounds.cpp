#include <algorithm>
#include <cmath>

#include "causal/twin_bounds.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

std::vector<VertexId> ending_in(std::vector<VertexId> variables, VertexId last) {
  variables.push_back(last);
  return variables;
}

/// The natural states of what is set, and then the determined parents of the open part, from the
/// last back, as far as they are cheap.
std::vector<VertexId> strata_variables(const Engine& engine, const Twin& twin, const OpenPart& part,
                                       const QueryOptions& options) {
  constexpr double kMostStrata = 1024;
  const Hypergraph& graph = twin.model.graph();
  std::vector<VertexId> chosen;
  const auto offer = [&](VertexId v) {
    if (part.is_open[v] || part.is_constant[v] || std::ranges::count(chosen, v) > 0) return;
    chosen.push_back(v);
    if (chosen.size() > 1 && cell_count(twin.model, chosen) > kMostStrata) chosen.pop_back();
  };
  for (const Setting& natural : twin.naturals) offer(natural.variable);
  for (std::size_t v = graph.vertex_count(); v-- > 0;) {
    if (!part.is_open[v]) continue;
    for (const VertexId parent : graph.parents(graph.component_of(VertexId(v)))) offer(parent);
  }
  const auto is_costly = [&](const std::vector<VertexId>& targets, const Conditions& conditions) {
    return engine.cost(Question::kJoint, targets, conditions, options).operations >
           kNarrowingOperations;
  };
  while (chosen.size() > (twin.naturals.empty() ? 0 : 1) &&
         (is_costly(ending_in(chosen, part.target), part.settled) ||
          is_costly(chosen, twin.conditions))) {
    chosen.resize(chosen.size() / 2);
  }
  return chosen;
}

}  // namespace

std::vector<Bounds> stratified_bounds(const Engine& engine, const Twin& twin, const OpenPart& part,
                                      const QueryOptions& options) {
  const Model& model = twin.model;
  const std::vector<VertexId> strata = strata_variables(engine, twin, part, options);
  const Joint seen = engine.joint(strata, twin.conditions, options);
  const Joint asked = engine.joint(ending_in(strata, part.target), part.settled, options);
  if (!seen.log_evidence || !asked.log_evidence) {
    throw LimitError("the evidence's probability needs more memory; raise the memory limit");
  }
  const auto over_evidence = [&](double chance) {
    return std::exp(std::log(chance) + *asked.log_evidence - *seen.log_evidence);
  };

  const std::size_t count = model.state_count(part.target);
  std::vector<Bounds> bounds(count, {0, 0});
  std::vector<std::size_t> states(model.variable_count());
  std::vector<VertexId> naturals;
  for (const auto& [variable, state, value] : twin.naturals) {
    naturals.push_back(variable);
    states[variable] = state;
  }
  // In the strata where the intervention changes nothing, the target is as in the first world.
  const bool has_agreement =
      twin.can_agree && std::ranges::equal(naturals, std::span(strata).first(
                                                         std::min(naturals.size(), strata.size())));
  const std::size_t agreement = index_at(model, naturals, states);
  if (has_agreement) {
    const Joint same =
        engine.joint(ending_in(naturals, twin.first_copy[part.target]), twin.conditions, options);
    for (std::size_t s = 0; s < count; ++s) {
      bounds[s].lower = bounds[s].upper = same.probabilities[agreement * count + s];
    }
  }

  std::ranges::fill(states, 0);
  for (std::size_t i = 0; i < seen.probabilities.size(); ++i, next_states(model, strata, states)) {
    if (has_agreement && index_at(model, naturals, states) == agreement) continue;
    const std::span<const double> row = std::span(asked.probabilities).subspan(i * count, count);
    for (std::size_t s = 0; s < count; ++s) {
      double others = 0;
      for (std::size_t t = 0; t < count; ++t) others += t == s ? 0 : row[t];
      bounds[s].lower += std::max(0.0, seen.probabilities[i] - over_evidence(others));
      bounds[s].upper += std::min(seen.probabilities[i], over_evidence(row[s]));
    }
  }
  return bounds;
}

}  // namespace hyperdo
