#include "hyperdo/model/intervention.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// The table of `edge`, laid out over the same variables in the order of `redirected`.
std::vector<double> rearranged(const Model& model, HyperedgeId edge, const Hyperedge& redirected) {
  const auto scope = model.graph().scope(edge);
  const auto strides = row_major_strides(scope, [&](VertexId v) { return model.state_count(v); });
  std::vector<std::size_t> offsets{0};
  for (const auto& part : {redirected.tail, redirected.head}) {
    for (const VertexId variable : part) {
      const auto axis = std::ranges::find(scope, variable) - scope.begin();
      append_axis(offsets, 0, model.state_count(variable), strides[axis]);
    }
  }
  std::vector<double> table;
  table.reserve(offsets.size());
  for (const std::size_t offset : offsets) table.push_back(model.table(edge)[offset]);
  return table;
}

}  // namespace

std::vector<Setting> checked_intervention(const Model& model, std::span<const Setting> settings) {
  for (const Setting& setting : settings) require_known(model, setting);
  std::vector<Setting> sorted(settings.begin(), settings.end());
  std::ranges::sort(sorted, {}, &Setting::variable);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const auto clash = std::ranges::adjacent_find(sorted, {}, &Setting::variable);
  if (clash != sorted.end()) {
    throw InputError(fmt::format("the intervention sets one variable twice ({}); keep one of them",
                                 describe(model, {clash, 2})));
  }
  return sorted;
}

Model intervene(const Model& model, std::span<const Setting> settings) {
  std::vector<Potential> potentials;
  std::vector<bool> intervened(model.variable_count());
  for (const auto& [variable, state] : checked_intervention(model, settings)) {
    intervened[variable] = true;
    potentials.push_back({{}, {variable}, std::vector<double>(model.state_count(variable))});
    potentials.back().table[state] = 1;
  }
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    Hyperedge redirected = redirect(model.graph(), edge, intervened);
    if (redirected.head.empty()) continue;
    if (const Noisy* noisy = model.noisy(edge)) {
      auto [causes, effect] = model.graph().hyperedge(edge);
      potentials.push_back({std::move(causes), std::move(effect), {}, *noisy});
      continue;
    }
    std::vector<double> table = rearranged(model, edge, redirected);
    potentials.push_back(
        {std::move(redirected.tail), std::move(redirected.head), std::move(table)});
  }
  return {variables_of(model), std::move(potentials)};
}

}  // namespace hyperdo
