#include "infer/gaussian_intercepts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "hyperdo/model/gaussian.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// The rows of a term's intercepts that agree with what is known.
struct InterceptSlice {
  std::vector<VertexId> scope;
  std::vector<std::size_t> settings;
};

InterceptSlice intercept_slice(const Model& model, HyperedgeId edge,
                               std::span<const Setting> known) {
  const std::vector<VertexId> categories = categories_among(model, model.graph().tail(edge));
  InterceptSlice slice;
  std::size_t first = 0;
  for (const VertexId category : categories) {
    const Setting* setting = find_setting(known, category);
    first = first * model.state_count(category) + (setting != nullptr ? setting->state : StateId());
    if (setting == nullptr) slice.scope.push_back(category);
  }
  std::sort(slice.scope.begin(), slice.scope.end());
  slice.settings = part_settings(model, slice.scope, categories);
  for (std::size_t& setting : slice.settings) setting += first;
  return slice;
}

}  // namespace

void InterceptGroup::add_to(Panel& panel, std::size_t column, std::size_t setting,
                            double weight) const {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    panel[rows[i]][column] += weight * values[i * setting_count + setting];
  }
}

const Setting* find_setting(std::span<const Setting> known, VertexId variable) {
  const auto found = std::ranges::lower_bound(known, variable, {}, &Setting::variable);
  return found != known.end() && found->variable == variable ? &*found : nullptr;
}

std::vector<std::size_t> part_settings(const Model& model, std::span<const VertexId> scope,
                                       std::span<const VertexId> part) {
  const auto strides = row_major_strides(part, [&](VertexId v) { return model.state_count(v); });
  std::vector<std::size_t> settings{0};
  for (const VertexId variable : scope) {
    const auto axis = std::ranges::find(part, variable);
    append_axis(settings, 0, model.state_count(variable),
                axis == part.end() ? 0 : strides[axis - part.begin()]);
  }
  return settings;
}

JointScope joint_scope(const Model& model, std::span<const InterceptGroup* const> groups) {
  JointScope joint;
  std::vector<VertexId>& all = joint.variables;
  for (const InterceptGroup* group : groups) {
    all.insert(all.end(), group->scope.begin(), group->scope.end());
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  for (const VertexId v : all) joint.setting_count *= static_cast<double>(model.state_count(v));
  return joint;
}

Intercepts intercepts_of(const GaussianSystem& system, std::span<const Setting> known,
                         std::span<const std::size_t> regions) {
  const Model& model = system.model();
  Intercepts result{std::vector<double>(system.size()), std::vector<double>(system.size()), {}};
  const auto add = [&](std::size_t row, double term) {
    result.base[row] += term;
    result.magnitudes[row] += std::abs(term);
  };
  for (const auto& [row, variable, slope] : system.inputs()) {
    add(row, slope * find_setting(known, variable)->value);
  }
  std::map<std::pair<std::size_t, std::vector<VertexId>>, InterceptGroup> groups;
  const InterceptSlice whole{{}, {0}};
  InterceptSlice sliced;
  std::vector<double> changes;
  for (const HyperedgeId edge : system.hyperedges()) {
    const auto head = model.graph().head(edge);
    const auto numbers = gaussian_term(model, edge).intercepts;
    const auto& [scope, settings] =
        numbers.size() == head.size() ? whole : sliced = intercept_slice(model, edge, known);
    for (std::size_t i = 0; i < head.size(); ++i) {
      if (!system.has_row(head[i])) continue;
      const std::uint32_t row = system.row(head[i]);
      const double first = numbers[settings[0] * head.size() + i];
      add(row, first);
      changes.clear();
      double largest = 0;
      for (const std::size_t setting : settings) {
        changes.push_back(numbers[setting * head.size() + i] - first);
        largest = std::max(largest, std::abs(changes.back()));
      }
      if (largest == 0) continue;
      result.magnitudes[row] += largest;
      const std::size_t region = regions.empty() ? 0 : regions[row];
      InterceptGroup& group =
          groups.try_emplace({region, scope}, InterceptGroup{scope, settings.size(), region})
              .first->second;
      group.rows.push_back(row);
      group.values.insert(group.values.end(), changes.begin(), changes.end());
    }
  }
  for (auto& [key, group] : groups) result.groups.push_back(std::move(group));
  return result;
}

}  // namespace hyperdo
