#include "learn/empty_margins.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

namespace hyperdo {
namespace {

std::vector<Code> off_states_of_causes(const FittedComponent& component) {
  std::vector<Code> states;
  std::size_t link = 0;
  for (std::size_t v = 0; v < component.first_member; ++v) {
    for (std::size_t state = 0; state < component.sizes[v]; ++state) {
      if (!std::ranges::binary_search(component.noisy->free_rows, link++))
        states.push_back(static_cast<Code>(state));
    }
  }
  return states;
}

}  // namespace

EmptyMargins::EmptyMargins(const Design& design, ComponentId id, const Rows& distinct)
    : design_(&design),
      component_(&design.components[id]),
      distinct_(&distinct),
      columns_(family_columns(design.uniform.graph(), id, design.regimes.size() > 1)),
      state_totals_(component_->sizes.size()),
      cells_(component_->sizes.size()) {
  const FittedComponent& component = *component_;
  if (component.method == FitMethod::kClosedForm && !component.noisy) return;
  for (std::size_t v = component.first_member; v < component.sizes.size(); ++v) {
    state_totals_[v].resize(component.sizes[v]);
    for (std::size_t row = 0; row < distinct.size; ++row) {
      const Code state = distinct.columns[columns_[v]][row];
      if (state != kMissingCode) state_totals_[v][state] += distinct.weights[row];
    }
  }
  if (!component.noisy) {
    for (const std::vector<std::size_t>& scope : component.scopes) find_cells(scope);
    return;
  }
  for (std::size_t v = 0; v < component.first_member; ++v) find_cells({v, component.first_member});
  // The leak shows alone where every cause is off.
  std::vector<std::size_t> all(component.sizes.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<Code> off = off_states_of_causes(component);
  find_cells(std::move(all), &off);
}

void EmptyMargins::find_cells(std::vector<std::size_t> scope, const std::vector<Code>* only) {
  const FittedComponent& component = *component_;
  std::sort(scope.begin(), scope.end());
  const auto parents = static_cast<std::size_t>(
      std::ranges::lower_bound(scope, component.first_member) - scope.begin());
  std::vector<std::size_t> columns;
  std::size_t width = 1;
  for (const std::size_t v : scope) {
    columns.push_back(columns_[v]);
    if (v >= component.first_member) width *= component.sizes[v];
  }
  const bool has_regimes = design_->regimes.size() > 1;
  if (has_regimes) columns.push_back(columns_.back());
  const Rows margin = count(*distinct_, columns);

  std::map<std::vector<Code>, std::vector<bool>> seen;
  for (std::size_t row = 0; row < margin.size; ++row) {
    const std::vector<bool>& responds = component.responds[design_->regime_of(margin, row)];
    std::vector<Code> states(scope.size());
    for (std::size_t i = 0; i < scope.size(); ++i) states[i] = margin.columns[i][row];
    if (std::ranges::count(states, kMissingCode) > 0 ||
        std::ranges::none_of(scope, [&](std::size_t v) { return responds[v]; }))
      continue;
    std::size_t index = 0;
    for (std::size_t i = parents; i < scope.size(); ++i) {
      index = index * component.sizes[scope[i]] + states[i];
    }
    states.resize(parents);
    if (only == nullptr || states == *only)
      seen.try_emplace(states, width).first->second[index] = true;
  }
  for (const auto& [parent_states, is_seen] : seen) {
    if (std::count(is_seen.begin(), is_seen.end(), false) == 0) continue;
    slices_.push_back({scope, parent_states});
    for (Cell cell{slices_.size() - 1, 0}; cell.index < width; ++cell.index) {
      if (!is_seen[cell.index]) cells_[rarest_member(cell)].push_back(cell);
    }
  }
}

std::vector<Code> EmptyMargins::states_of(const Cell& cell) const {
  const auto& [scope, parent_states] = slices_[cell.slice];
  std::vector<Code> states = parent_states;
  states.resize(scope.size());
  std::size_t left = cell.index;
  for (std::size_t i = scope.size(); i-- > parent_states.size();) {
    states[i] = static_cast<Code>(left % component_->sizes[scope[i]]);
    left /= component_->sizes[scope[i]];
  }
  return states;
}

std::size_t EmptyMargins::rarest_member(const Cell& cell) const {
  const Slice& slice = slices_[cell.slice];
  const std::vector<Code> states = states_of(cell);
  const auto total = [&](std::size_t i) { return state_totals_[slice.scope[i]][states[i]]; };
  std::size_t rarest = slice.parent_states.size();
  for (std::size_t i = rarest; i < states.size(); ++i) {
    if (total(i) < total(rarest)) rarest = i;
  }
  return slice.scope[rarest];
}

/// The row must be complete in the component, and only members that respond in it may change.
bool EmptyMargins::can_show(std::size_t row, const Slice& slice,
                            std::span<const Code> states) const {
  const std::vector<bool>& responds = component_->responds[design_->regime_of(*distinct_, row)];
  bool some_responds = false;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const std::size_t v = slice.scope[i];
    if (!responds[v] && distinct_->columns[columns_[v]][row] != states[i]) return false;
    some_responds = some_responds || responds[v];
  }
  return some_responds && std::ranges::none_of(columns_, [&](std::size_t column) {
           return distinct_->columns[column][row] == kMissingCode;
         });
}

bool EmptyMargins::add_rows(const Resampler& resampler, std::span<const double> weights,
                            Rows& family, Random& random) const {
  const std::size_t size_before = family.size;
  for (const std::vector<Cell>& cells : cells_) {
    for (const std::size_t drawn : draw_empty_cells(cells.size(), random)) {
      const Slice& slice = slices_[cells[drawn].slice];
      const std::vector<Code> states = states_of(cells[drawn]);
      const std::optional<std::size_t> source = resampler.pick(
          weights, [&](std::size_t row) { return can_show(row, slice, states); }, random);
      if (!source) continue;
      for (std::size_t v = 0; v < columns_.size(); ++v) {
        family.columns[v].push_back(distinct_->columns[columns_[v]][*source]);
      }
      for (std::size_t i = 0; i < states.size(); ++i) {
        family.columns[slice.scope[i]].back() = states[i];
      }
      family.weights.push_back(1);
      ++family.size;
    }
  }
  return family.size > size_before;
}

}  // namespace hyperdo
