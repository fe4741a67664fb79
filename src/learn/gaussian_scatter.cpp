#include "learn/gaussian_scatter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "learn/gaussian_algebra.hpp"

namespace hyperdo {
namespace {

/// Splits the strata by one more category. `numbers` holds zeros, and takes a stratum's number plus
/// one. Returns how many strata there are.
template <class Numbers>
std::size_t split_strata(std::span<std::uint32_t> of_row, std::span<const Code> codes,
                         std::size_t states, Numbers numbers) {
  std::uint32_t count = 0;
  for (std::size_t row = 0; row < of_row.size(); ++row) {
    if (of_row[row] == RowStrata::kLeftOut) continue;
    std::uint32_t& number = numbers[of_row[row] * states + codes[row]];
    if (number == 0) number = ++count;
    of_row[row] = number - 1;
  }
  return count;
}

void leave_out_gaps(std::span<std::uint32_t> of_row, const Rows& rows, std::size_t column) {
  if (rows.is_measurement(column)) {
    const double* values = rows.values[column].data();
    for (std::uint32_t& stratum : of_row)
      stratum |= std::isnan(*values++) ? RowStrata::kLeftOut : 0;
  } else {
    const Code* codes = rows.columns[column].data();
    for (std::uint32_t& stratum : of_row)
      stratum |= *codes++ == kMissingCode ? RowStrata::kLeftOut : 0;
  }
}

/// The rows that count, stratum after stratum.
struct SortedRows {
  SortedRows(const Rows& table, const RowStrata& strata)
      : rows(strata.kept), roots(strata.kept, 1), ends(strata.weights.size()) {
    for (const std::uint32_t stratum : strata.of_row) {
      if (stratum != RowStrata::kLeftOut) ++ends[stratum];
    }
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    for (std::uint32_t row = 0; row < table.size; ++row) {
      if (strata.of_row[row] != RowStrata::kLeftOut) rows[ends[strata.of_row[row]]++] = row;
    }
    if (table.weights.empty()) return;
    for (std::size_t i = 0; i < rows.size(); ++i) roots[i] = std::sqrt(table.weights[rows[i]]);
  }

  std::vector<std::uint32_t> rows;
  /// Of their weights.
  std::vector<double> roots;
  std::vector<std::size_t> ends;
};

/// Writes each row's deviation from its stratum's mean, times the root of its weight. Returns the
/// floor.
double write_deviations(std::span<const double> values, const SortedRows& sorted,
                        std::span<const double> weights, std::span<double> deviations) {
  const double origin = values[sorted.rows[0]];
  for (std::size_t i = 0; i < deviations.size(); ++i) {
    deviations[i] = (values[sorted.rows[i]] - origin) * sorted.roots[i];
  }
  const double total = std::reduce(weights.begin(), weights.end());
  const double overall = measured::dot(deviations, sorted.roots) / total;
  const double squares = measured::dot(deviations, deviations) - total * overall * overall;
  std::size_t start = 0;
  for (std::size_t stratum = 0; stratum < weights.size(); ++stratum) {
    const auto own = deviations.subspan(start, sorted.ends[stratum] - start);
    const auto roots = std::span(sorted.roots).subspan(start);
    const double mean = measured::dot(own, roots) / weights[stratum];
    for (std::size_t i = 0; i < own.size(); ++i) own[i] -= mean * roots[i];
    start = sorted.ends[stratum];
  }
  return rounding_floor(squares, origin + overall, total);
}

}  // namespace

std::size_t Scatter::regress_out(std::size_t count) {
  const std::size_t width = size();
  std::size_t rank = 0;
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    if (!varies(pivot)) continue;
    ++rank;
    const double* source = &products[pivot * width];
    for (std::size_t i = pivot + 1; i < width; ++i) {
      const double slope = source[i] / source[pivot];
      double* target = &products[i * width];
      for (std::size_t j = i; j < width; ++j) target[j] -= slope * source[j];
    }
  }
  return rank;
}

std::vector<double> Scatter::slopes(std::size_t target) const {
  std::vector<double> result(target);
  for (std::size_t i = target; i-- > 0;) {
    if (!varies(i)) continue;
    double rest = at(i, target);
    for (std::size_t j = i + 1; j < target; ++j) rest -= at(i, j) * result[j];
    result[i] = rest / at(i, i);
  }
  return result;
}

double rounding_floor(double squares, double mean, double weight) {
  const double last_digits = 1e-14 * mean;
  return std::max(kLeastUnexplained * squares + weight * last_digits * last_digits,
                  std::numeric_limits<double>::min());
}

RowStrata::RowStrata(const Rows& rows, const RegressionColumns& columns) : of_row(rows.size) {
  for (const auto* list : {&columns.measurements, &columns.categories, &columns.present}) {
    for (const std::size_t column : *list) leave_out_gaps(of_row, rows, column);
  }
  for (std::size_t row = 0; row < rows.size && !columns.skipped.empty(); ++row) {
    if (std::ranges::binary_search(columns.skipped, rows.columns.back()[row]))
      of_row[row] = kLeftOut;
  }
  kept = rows.size - std::ranges::count(of_row, kLeftOut);
  std::size_t count = kept > 0 ? 1 : 0;
  for (const std::size_t column : columns.categories) {
    const std::size_t states = rows.state_counts[column];
    count = count * states <= 4 * rows.size
                ? split_strata(of_row, rows.columns[column], states,
                               std::vector<std::uint32_t>(count * states))
                : split_strata(of_row, rows.columns[column], states,
                               std::unordered_map<std::size_t, std::uint32_t>());
  }
  weights.resize(count);
  if (count == 1 && rows.weights.empty()) {
    weights[0] = static_cast<double>(kept);
    return;
  }
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (of_row[row] != kLeftOut) weights[of_row[row]] += rows.weight(row);
  }
}

Scatter scatter_within(const Rows& rows, const RegressionColumns& columns) {
  const RowStrata strata(rows, columns);
  const std::size_t size = columns.measurements.size();
  Scatter scatter{std::reduce(strata.weights.begin(), strata.weights.end()), strata.kept,
                  strata.weights.size(), std::vector<double>(size * size),
                  std::vector<double>(size)};
  if (strata.kept == 0) return scatter;
  const SortedRows sorted(rows, strata);
  std::vector<double> deviations(size * strata.kept);
  const auto column = [&](std::size_t i) {
    return std::span(deviations).subspan(i * strata.kept, strata.kept);
  };
  for (std::size_t j = 0; j < size; ++j) {
    scatter.floors[j] =
        write_deviations(rows.values[columns.measurements[j]], sorted, strata.weights, column(j));
    for (std::size_t i = 0; i <= j; ++i) scatter.at(i, j) = measured::dot(column(i), column(j));
  }
  return scatter;
}

}  // namespace hyperdo
