#include "search/repeated_rows.hpp"

#include <algorithm>
#include <cmath>

#include "data/row_parts.hpp"

namespace hyperdo::search {

bool is_better_repeated(const Rows& rows) {
  return !rows.weights.empty() && rows.values.empty() &&
         total_weight(rows) <= 6 * static_cast<double>(rows.size) &&
         std::ranges::all_of(rows.weights,
                             [](double weight) { return weight == std::floor(weight); });
}

Rows repeated(const Rows& rows) {
  Rows result{static_cast<std::size_t>(total_weight(rows)), {}, rows.state_counts};
  for (const std::vector<Code>& codes : rows.columns) {
    std::vector<Code>& column = result.columns.emplace_back(result.size);
    auto next = column.begin();
    for (std::size_t row = 0; row < rows.size; ++row) {
      next = std::fill_n(next, static_cast<std::size_t>(rows.weights[row]), codes[row]);
    }
  }
  return result;
}

}  // namespace hyperdo::search
