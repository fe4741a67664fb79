#include "data/row_parts.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hyperdo {
namespace {

template <class Cells>
std::vector<Cells> cells_in_rows(const std::vector<Cells>& columns,
                                 std::span<const std::size_t> kept) {
  std::vector<Cells> result;
  for (const Cells& cells : columns) {
    std::vector<typename Cells::value_type> column(cells.empty() ? 0 : kept.size());
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = cells[kept[i]];
    result.emplace_back(std::move(column));
  }
  return result;
}

}  // namespace

bool has_missing_cells(const Rows& rows, std::size_t column) {
  return rows.is_measurement(column)
             ? std::ranges::any_of(rows.values[column], [](double x) { return std::isnan(x); })
             : std::ranges::count(rows.columns[column], kMissingCode) > 0;
}

bool has_missing_cells(const Rows& rows) {
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    if (has_missing_cells(rows, column)) return true;
  }
  return false;
}

std::size_t category_count(const Rows& rows, std::size_t columns) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < columns; ++column)
    count += rows.is_measurement(column) ? 0 : 1;
  return count;
}

double total_weight(const Rows& rows) {
  return rows.weights.empty() ? static_cast<double>(rows.size)
                              : std::reduce(rows.weights.begin(), rows.weights.end());
}

Rows rows_where(const Rows& rows, std::span<const double> weights) {
  std::vector<std::size_t> kept;
  std::vector<double> kept_weights;
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (weights[row] == 0) continue;
    kept.push_back(row);
    kept_weights.push_back(weights[row]);
  }
  return {kept.size(), cells_in_rows(rows.columns, kept), rows.state_counts,
          std::move(kept_weights), cells_in_rows(rows.values, kept)};
}

Rows categorical_part(const Rows& rows) {
  Rows part{rows.size, rows.columns, rows.state_counts, rows.weights};
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    if (!rows.is_measurement(column)) continue;
    part.columns[column].assign(rows.size, 0);
    part.state_counts[column] = 1;
  }
  return part;
}

}  // namespace hyperdo
