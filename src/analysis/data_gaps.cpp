#include <algorithm>
#include <functional>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/guard.hpp"

namespace hyperdo {
namespace {

/// The variables whose fitted mechanisms a query reads.
std::vector<bool> mechanisms_read(const Model& model, std::span<const VertexId> targets,
                                  const Conditions& conditions) {
  std::vector<VertexId> seeds(targets.begin(), targets.end());
  for (const Setting& setting : conditions.given) seeds.push_back(setting.variable);
  for (const Likelihood& likelihood : conditions.likelihoods) seeds.push_back(likelihood.variable);
  for (const VertexId seed : seeds) require_known(model, seed);
  std::vector<VertexId> intervened;
  intervened.reserve(conditions.intervention.size());
  for (const Setting& setting : conditions.intervention) intervened.push_back(setting.variable);
  const Model changed = conditions.policy.empty() ? model : intervened_model(model, conditions);
  const Hypergraph& graph = changed.graph();
  std::vector<bool> is_read = flags_of(
      graph, anterior_components(graph, seeds, flags_of(graph, intervened)).members.values());
  for (const VertexId governed : governed_by(conditions.policy)) is_read[governed] = false;
  return is_read;
}

}  // namespace

std::vector<DataGap> data_gaps(const Engine& engine, std::span<const VertexId> targets,
                               const Conditions& conditions, const QueryOptions& options) {
  constexpr double kWorthSaying = 0.01;
  const Model& model = engine.model();
  if (model.fit_record() == nullptr) return {};
  const std::vector<ComponentFit>& components = model.fit_record()->components;
  const std::vector<bool> is_read = mechanisms_read(model, targets, conditions);
  Reporter reporter(options.progress, "looking for gaps in the data");
  std::vector<DataGap> gaps;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const ComponentFit& component = components[i];
    if (component.unseen.empty() ||
        std::ranges::none_of(component.members, [&](VertexId v) { return is_read[v]; })) {
      continue;
    }
    reporter.report(static_cast<double>(i) / static_cast<double>(components.size()));
    const std::vector<double> chances =
        unguarded(engine).joint(component.parents, conditions, options).probabilities;
    DataGap gap{i, 0, std::vector<Setting>(component.parents.size())};
    for (const std::uint64_t index : component.unseen) gap.probability += chances[index];
    if (gap.probability < kWorthSaying) continue;
    std::uint64_t likeliest =
        std::ranges::max(component.unseen, {}, [&](auto at) { return chances[at]; });
    for (std::size_t p = component.parents.size(); p-- > 0;) {
      const std::size_t states = model.state_count(component.parents[p]);
      gap.example[p] = {component.parents[p], StateId(likeliest % states)};
      likeliest /= states;
    }
    gaps.push_back(std::move(gap));
  }
  std::ranges::stable_sort(gaps, std::greater(), &DataGap::probability);
  return gaps;
}

}  // namespace hyperdo
