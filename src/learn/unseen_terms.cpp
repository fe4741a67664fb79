#include "learn/unseen_terms.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace hyperdo {
namespace {

/// A flag for each setting of `given`: whether it is unseen, or becomes so when some of them are
/// put in their first states. Those are the settings that its terms contrast.
struct UnseenContrasts {
  /// `listed` are the settings that are unseen, or else those that are seen.
  UnseenContrasts(const Model& model, std::span<const VertexId> variables,
                  std::span<const std::uint64_t> listed, bool are_unseen)
      : given(variables) {
    std::size_t count = 1;
    for (const VertexId v : given) count *= model.state_count(v);
    flags.assign(count, !are_unseen);
    for (const std::uint64_t index : listed) flags[index] = are_unseen;
    std::size_t stride = count;
    for (const VertexId v : given) {
      const std::size_t states = model.state_count(v);
      stride /= states;
      for (std::size_t index = 0; index < count; ++index) {
        if (flags[index - index / stride % states * stride]) flags[index] = true;
      }
    }
  }

  std::span<const VertexId> given;
  std::vector<bool> flags;
};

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

/// All entries, if `unseen` is null.
void blank_entries(const Model& model, const UnseenContrasts* unseen, Interaction& term) {
  for (std::size_t entry = 0; entry < term.estimates.size(); ++entry) {
    if (unseen == nullptr ||
        unseen->flags[parent_setting(model, unseen->given, term.variables, entry)]) {
      term.estimates[entry] = term.standard_errors[entry] =
          std::numeric_limits<double>::quiet_NaN();
    }
  }
}

}  // namespace

void blank_unseen_terms(const Model& model, std::span<const Coverage> of_cells, FitRecord& record) {
  const Hypergraph& graph = model.graph();
  std::vector<std::optional<UnseenContrasts>> of_full_table(graph.component_count());
  std::vector<bool> responds(model.variable_count(), true);
  for (ComponentId id; id < graph.component_count(); ++id) {
    const ComponentFit& fit = record.components[id];
    const auto is_full = [&](HyperedgeId edge) {
      return graph.scope(edge).size() == fit.parents.size() + fit.members.size();
    };
    if (!fit.unseen.empty() && std::ranges::any_of(graph.hyperedges(id), is_full)) {
      of_full_table[id].emplace(model, fit.parents, fit.unseen, true);
    }
    for (const Coverage& coverage : fit.coverage) {
      if (coverage.given.empty()) responds[coverage.member] = false;
    }
  }
  std::vector<std::vector<UnseenContrasts>> of_member(model.variable_count());
  for (const auto& [member, given, seen] : of_cells) {
    of_member[member].emplace_back(model, given, seen, false);
  }

  for (Interaction& term : record.interactions) {
    const ComponentId id = graph.component_of(term.variables.back());
    if (const auto& unseen = of_full_table[id]) blank_entries(model, &*unseen, term);
    bool any_responds = false;
    for (const VertexId member : term.variables) {
      if (graph.component_of(member) != id) continue;
      any_responds = any_responds || responds[member];
      for (const UnseenContrasts& unseen : of_member[member]) {
        const auto is_held = [&](VertexId v) {
          return v == member || std::ranges::count(unseen.given, v) > 0;
        };
        if (std::ranges::all_of(term.variables, is_held)) blank_entries(model, &unseen, term);
      }
    }
    if (!any_responds) blank_entries(model, nullptr, term);
  }
}

}  // namespace hyperdo
