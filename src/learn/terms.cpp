#include "learn/terms.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "table/strides.hpp"

namespace hyperdo {

Terms::Terms(std::vector<std::size_t> sizes, std::size_t first_member,
             std::vector<std::vector<std::size_t>> scopes)
    : sizes_(std::move(sizes)), scopes_(std::move(scopes)) {
  // Helmert's contrast j is -1 on the states before j, and j on state j, times this scale.
  for (const std::size_t size : sizes_) {
    std::vector<double>& scales = contrast_scales_.emplace_back(size);
    for (std::size_t j = 1; j < size; ++j) {
      scales[j] = std::sqrt(static_cast<double>(size) / static_cast<double>(j * (j + 1)));
    }
  }
  std::map<std::vector<std::size_t>, std::size_t> firsts;
  std::vector<std::size_t> offsets;
  std::vector<std::size_t> variables;
  for (const std::vector<std::size_t>& scope : scopes_) {
    const auto strides = row_major_strides(scope, [&](std::size_t v) { return sizes_[v]; });
    std::vector<Cell>& cells = cells_.emplace_back(strides[0] * sizes_[scope[0]]);
    std::vector<std::size_t> axes(scope.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::erase_if(axes, [&](std::size_t axis) { return sizes_[scope[axis]] == 1; });
    std::ranges::sort(axes, {}, [&](std::size_t axis) { return scope[axis]; });

    for (std::size_t subset = 1; subset < std::size_t{1} << axes.size(); ++subset) {
      variables.clear();
      offsets.assign(1, 0);
      for (std::size_t i = 0; i < axes.size(); ++i) {
        if ((subset >> i & 1U) == 0) continue;
        variables.push_back(scope[axes[i]]);
        for (std::size_t& offset : offsets) offset += strides[axes[i]];
        append_axis(offsets, 0, sizes_[variables.back()] - 1, strides[axes[i]]);
      }
      if (variables.back() < first_member) continue;
      const auto [entry, is_new] = firsts.try_emplace(variables, size_);
      if (is_new) size_ += blocks_.emplace_back(Block{variables, size_, offsets.size()}).size;
      for (std::size_t i = 0; i < offsets.size(); ++i) {
        cells[offsets[i]] = {static_cast<std::int32_t>(entry->second + i), is_new};
      }
    }
  }
  for (const Block& block : blocks_) {
    double precision = 1;
    for (const std::size_t v : block.variables) precision *= static_cast<double>(sizes_[v]) / 2;
    precisions_.resize(block.first + block.size, precision);
  }
  std::ranges::stable_sort(blocks_, {}, [](const Block& block) { return block.variables.size(); });
}

/// Calls `change(first, stride, scales)` on every line of entries that differ in one variable.
template <class Change>
void Terms::along_each_axis(std::size_t edge, std::vector<double>& table, Change change) const {
  std::size_t span = table.size();
  for (const std::size_t variable : scopes_[edge]) {
    const std::size_t stride = span / sizes_[variable];
    for (std::size_t outer = 0; outer < table.size(); outer += span) {
      for (std::size_t inner = 0; inner < stride; ++inner) {
        change(table.data() + outer + inner, stride, contrast_scales_[variable]);
      }
    }
    span = stride;
  }
}

void Terms::log_tables(std::span<const double> parameters, Tables& logs) const {
  logs.resize(scopes_.size());
  for (std::size_t edge = 0; edge < logs.size(); ++edge) {
    logs[edge].resize(cells_[edge].size());
    std::ranges::transform(cells_[edge], logs[edge].begin(), [&](Cell cell) {
      return cell.carries ? parameters[cell.parameter] : 0;
    });
    along_each_axis(edge, logs[edge], [](double* x, std::size_t stride, const auto& scales) {
      for (std::size_t j = scales.size(); j-- > 1;) {
        const double coefficient = scales[j] * x[j * stride];
        x[j * stride] = x[0] + static_cast<double>(j) * coefficient;
        x[0] -= coefficient;
      }
    });
  }
}

void Terms::to_contrasts(std::size_t edge, std::vector<double>& table) const {
  along_each_axis(edge, table, [](double* x, std::size_t stride, const auto& scales) {
    for (std::size_t j = 1; j < scales.size(); ++j) {
      const double entry = x[j * stride];
      x[j * stride] = scales[j] * (static_cast<double>(j) * entry - x[0]);
      x[0] += entry;
    }
  });
}

void Terms::project(Tables& tables, std::span<double> out) const {
  for (std::size_t edge = 0; edge < tables.size(); ++edge) {
    to_contrasts(edge, tables[edge]);
    for (std::size_t i = 0; i < cells_[edge].size(); ++i) {
      if (cells_[edge][i].carries) out[cells_[edge][i].parameter] = tables[edge][i];
    }
  }
}

std::vector<double> Terms::summed(const Tables& tables) const {
  std::vector<double> values(size_);
  for (std::size_t edge = 0; edge < tables.size(); ++edge) {
    for (std::size_t i = 0; i < cells_[edge].size(); ++i) {
      const std::int32_t parameter = cells_[edge][i].parameter;
      if (parameter != kNoTerm) values[parameter] += tables[edge][i];
    }
  }
  return values;
}

std::vector<double> Terms::coefficients(Tables logs) const {
  for (std::size_t edge = 0; edge < logs.size(); ++edge) {
    for (double& entry : logs[edge]) entry /= static_cast<double>(cells_[edge].size());
    to_contrasts(edge, logs[edge]);
  }
  return summed(logs);
}

std::vector<double> Terms::from_corner(Tables tables, double sign) const {
  for (std::size_t edge = 0; edge < tables.size(); ++edge) {
    along_each_axis(edge, tables[edge], [&](double* x, std::size_t stride, const auto& scales) {
      for (std::size_t j = 1; j < scales.size(); ++j) x[j * stride] += sign * x[0];
    });
  }
  return summed(tables);
}

}  // namespace hyperdo
