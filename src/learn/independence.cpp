#include "hyperdo/learn/independence.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <numeric>

#include "learn/g_squared.hpp"

namespace hyperdo {
namespace {

/// The cells of `table` that lack no code, in the order of their codes.
std::vector<std::size_t> complete_cells_in_order(const Rows& table) {
  std::vector<std::size_t> cells(table.size);
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<std::size_t> sorted;
  std::vector<std::size_t> places;
  // A stable counting sort by each column, from the last.
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    const std::vector<Code>& codes = table.columns[column];
    std::erase_if(cells, [&](std::size_t cell) { return codes[cell] == kMissingCode; });
    places.assign(table.state_counts[column] + 1, 0);
    for (const std::size_t cell : cells) ++places[codes[cell] + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    sorted.resize(cells.size());
    for (const std::size_t cell : cells) sorted[places[codes[cell]]++] = cell;
    cells.swap(sorted);
  }
  return cells;
}

/// Adds the two-way table of the last two columns over `cells`, and returns its degrees of freedom.
double add_stratum(const Rows& table, std::span<const std::size_t> cells, GSquared& sum) {
  const std::vector<Code>& row_of = table.columns[table.columns.size() - 2];
  const std::vector<Code>& column_of = table.columns.back();
  if (row_of[cells.front()] == row_of[cells.back()]) return 0;
  boost::container::small_vector<Code, 64> columns(cells.size());
  std::ranges::transform(cells, columns.begin(), [&](std::size_t cell) { return column_of[cell]; });
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());

  boost::container::small_vector<double, 16> above(columns.size());
  boost::container::small_vector<double, 16> counts(columns.size());
  double rows = 0;
  for (auto cell = cells.begin(); cell != cells.end(); ++rows) {
    const Code row = row_of[*cell];
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool is_filled =
          cell != cells.end() && row_of[*cell] == row && column_of[*cell] == columns[i];
      counts[i] = is_filled ? table.weights[*cell++] : 0;
    }
    sum.add_row({counts.data(), counts.size()}, {above.data(), above.size()});
  }
  return (rows - 1) * static_cast<double>(columns.size() - 1);
}

}  // namespace

IndependenceTest test_independence(const Rows& rows, std::size_t first, std::size_t second,
                                   std::span<const std::size_t> given,
                                   std::span<const double> weights) {
  std::vector<std::size_t> columns(given.begin(), given.end());
  columns.push_back(std::min(first, second));
  columns.push_back(std::max(first, second));
  const Rows table = count(rows, columns, weights);
  const std::vector<std::size_t> cells = complete_cells_in_order(table);
  const auto strata = std::span(table.columns).first(given.size());

  IndependenceTest test;
  GSquared sum;
  for (auto start = cells.begin(); start != cells.end();) {
    const auto end = std::find_if(start, cells.end(), [&](std::size_t cell) {
      return std::ranges::any_of(strata,
                                 [&](const auto& codes) { return codes[cell] != codes[*start]; });
    });
    test.df += add_stratum(table, {start, end}, sum);
    start = end;
  }
  for (const std::size_t cell : cells) test.rows += table.weights[cell];
  test.statistic = sum.statistic();
  test.log_p_value = sum.log_p_value();
  return test;
}

}  // namespace hyperdo
