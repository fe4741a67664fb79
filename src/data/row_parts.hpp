#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "hyperdo/data/rows.hpp"

/// Parts of a table that may hold both categories and measurements.
namespace hyperdo {

inline bool lacks_cell(const Rows& rows, std::size_t column, std::size_t row) {
  return rows.is_measurement(column) ? std::isnan(rows.values[column][row])
                                     : rows.columns[column][row] == kMissingCode;
}

bool has_missing_cells(const Rows& rows, std::size_t column);
bool has_missing_cells(const Rows& rows);

/// Among the first `columns`.
std::size_t category_count(const Rows& rows, std::size_t columns);

double total_weight(const Rows& rows);

/// The rows whose new weight is not zero, with those weights.
Rows rows_where(const Rows& rows, std::span<const double> weights);

/// Each measurement keeps its place as a category of one state.
Rows categorical_part(const Rows& rows);

}  // namespace hyperdo
