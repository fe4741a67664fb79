#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// The distinct rows of a batch, in the order in which they first appear.
struct DistinctEvidence {
  explicit DistinctEvidence(const EvidenceRows& all) : rows{all.columns, 0, {}} {
    std::map<std::vector<std::int32_t>, std::size_t> known;
    const std::size_t width = all.columns.size();
    for (std::size_t row = 0; row < all.row_count; ++row) {
      const auto cells = std::span(all.states).subspan(row * width, width);
      const auto [found, is_new] = known.try_emplace({cells.begin(), cells.end()}, known.size());
      if (is_new) rows.states.insert(rows.states.end(), cells.begin(), cells.end());
      positions.push_back(found->second);
    }
    rows.row_count = known.size();
  }

  /// `conditions`, with the cells of one distinct row seen too.
  Conditions seen(std::size_t row, Conditions conditions) const {
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      const std::int32_t cell = rows.states[row * rows.columns.size() + i];
      if (cell != EvidenceRows::kMissing)
        conditions.given.push_back({rows.columns[i], StateId(cell)});
    }
    return conditions;
  }

  EvidenceRows rows;
  /// For each row of the batch, its place in `rows`.
  std::vector<std::size_t> positions;
};

}  // namespace hyperdo
