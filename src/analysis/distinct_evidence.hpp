#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// The distinct rows of a batch, in the order in which they first appear.
struct DistinctEvidence {
  explicit DistinctEvidence(const EvidenceRows& all) : rows{all.columns, 0, {}} {
    std::map<std::pair<std::vector<std::int32_t>, std::vector<double>>, std::size_t> known;
    const std::size_t width = all.columns.size();
    for (std::size_t row = 0; row < all.row_count; ++row) {
      const auto cells = std::span(all.states).subspan(row * width, width);
      std::vector<double> values(all.values.empty() ? 0 : width);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double value = all.values[row * width + i];
        if (cells[i] != EvidenceRows::kMissing && !std::isnan(value)) values[i] = value;
      }
      const auto [found, is_new] =
          known.try_emplace({{cells.begin(), cells.end()}, values}, known.size());
      if (is_new) {
        rows.states.insert(rows.states.end(), cells.begin(), cells.end());
        rows.values.insert(rows.values.end(), values.begin(), values.end());
      }
      positions.push_back(found->second);
    }
    rows.row_count = known.size();
  }

  /// `conditions`, with the cells of one distinct row seen too.
  Conditions seen(std::size_t row, Conditions conditions) const {
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      const std::size_t at = row * rows.columns.size() + i;
      if (rows.states[at] == EvidenceRows::kMissing) continue;
      conditions.given.push_back(
          {rows.columns[i], StateId(rows.states[at]), rows.values.empty() ? 0 : rows.values[at]});
    }
    return conditions;
  }

  EvidenceRows rows;
  /// For each row of the batch, its place in `rows`.
  std::vector<std::size_t> positions;
};

}  // namespace hyperdo
