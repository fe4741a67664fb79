#include "learn/unseen_terms.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace hyperdo {
namespace {

/// For each setting of the parents, whether it is unseen, or becomes so when some parents are put
/// in their first states. Those are the settings that its terms contrast.
std::vector<bool> contrasts_unseen(const Model& model, const ComponentFit& fit) {
  std::size_t count = 1;
  for (const VertexId parent : fit.parents) count *= model.state_count(parent);
  std::vector<bool> flags(count);
  for (const std::uint64_t index : fit.unseen) flags[index] = true;
  std::size_t stride = count;
  for (const VertexId parent : fit.parents) {
    const std::size_t states = model.state_count(parent);
    stride /= states;
    for (std::size_t index = 0; index < count; ++index) {
      if (flags[index - index / stride % states * stride]) flags[index] = true;
    }
  }
  return flags;
}

/// The setting of the parents in one entry of an interaction; those outside it are in first states.
std::size_t parent_setting(const Model& model, std::span<const VertexId> parents,
                           std::span<const VertexId> variables, std::size_t entry) {
  std::size_t index = 0;
  for (const VertexId parent : parents) {
    index *= model.state_count(parent);
    std::size_t rest = entry;
    for (std::size_t i = variables.size(); i-- > 0;) {
      const std::size_t others = model.state_count(variables[i]) - 1;
      if (variables[i] == parent) index += 1 + rest % others;
      rest /= others;
    }
  }
  return index;
}

}  // namespace

void blank_unseen_terms(const Model& model, FitRecord& record) {
  const Hypergraph& graph = model.graph();
  std::vector<std::vector<bool>> flags(graph.component_count());
  for (ComponentId id; id < flags.size(); ++id) {
    const ComponentFit& fit = record.components[id];
    const auto is_full = [&](HyperedgeId edge) {
      return graph.scope(edge).size() == fit.parents.size() + fit.members.size();
    };
    if (!fit.unseen.empty() && std::ranges::any_of(graph.hyperedges(id), is_full)) {
      flags[id] = contrasts_unseen(model, fit);
    }
  }
  for (auto& [variables, estimates, errors] : record.interactions) {
    std::size_t id = 0;  // Of its members, which come after its parents.
    for (const VertexId v : variables) id = std::max<std::size_t>(id, graph.component_of(v));
    if (flags[id].empty()) continue;
    for (std::size_t entry = 0; entry < estimates.size(); ++entry) {
      if (!flags[id][parent_setting(model, record.components[id].parents, variables, entry)])
        continue;
      estimates[entry] = errors[entry] = std::numeric_limits<double>::quiet_NaN();
    }
  }
}

}  // namespace hyperdo
