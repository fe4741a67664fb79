#include "learn/g_squared.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/learn/chi_squared.hpp"

namespace hyperdo {
namespace {

/// A table is sparse if it has an expected count below this.
constexpr double kSparseBelow = 20;
/// Such a count has a chance below 1e-20 of reaching this.
constexpr std::size_t kSparseOutcomes = 80;

/// n log n for whole numbers. Beyond these, differences of it would lose too many digits.
std::span<const double> n_log_n() {
  static const std::vector<double> table = [] {
    std::vector<double> values(4096);
    for (std::size_t n = 1; n < values.size(); ++n)
      values[n] = static_cast<double>(n) * std::log(static_cast<double>(n));
    return values;
  }();
  return table;
}

}  // namespace

/// The smaller row total and the smaller column total. The cell in both is the corner.
struct GSquared::Margins {
  double row;
  double column;
  double total;

  double expected_corner() const { return row * column / total; }

  double statistic(double corner) const {
    const double excess = corner - expected_corner();
    const auto term = [&](double count, double row_total, double column_total, double sign) {
      const double change = sign * excess * total / (row_total * column_total);
      return count > 0 && change > -1 ? count * std::log1p(change) : 0;
    };
    const double sum = term(corner, row, column, 1) + term(row - corner, row, total - column, -1) +
                       term(column - corner, total - row, column, -1) +
                       term(total - row - column + corner, total - row, total - column, 1);
    return std::max(0.0, 2 * sum);
  }

  /// The statistic for whole counts, less a number that depends on the margins alone.
  double shifted_statistic(std::size_t corner, std::span<const double> table) const {
    if (total >= static_cast<double>(table.size())) return statistic(static_cast<double>(corner));
    const auto in_row = static_cast<std::size_t>(row);
    const auto in_column = static_cast<std::size_t>(column);
    const auto outside = static_cast<std::size_t>(total) + corner - in_row - in_column;
    return 2 * ((table[corner] + table[outside]) +
                (table[in_row - corner] + table[in_column - corner]));
  }
};

void GSquared::add(double a, double b, double c, double d) {
  if (a + b > c + d) {
    std::swap(a, c);
    std::swap(b, d);
  }
  if (a + c > b + d) {
    std::swap(a, b);
    std::swap(c, d);
  }
  const Margins margins{a + b, a + c, a + b + c + d};
  if (margins.row <= 0 || margins.column <= 0) return;
  const double observed = margins.statistic(a);
  statistic_ += observed;
  const auto is_whole = [](double count) { return count == std::floor(count); };
  if (margins.expected_corner() < kSparseBelow &&
      std::ranges::all_of(std::array{a, b, c, d}, is_whole)) {
    add_sparse(margins, static_cast<std::size_t>(a), observed);
  } else {
    add_dense(margins, observed);
  }
}

void GSquared::add_row(std::span<const double> row, std::span<double> above) {
  double above_left = 0;
  double left = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    add(above_left, above[i], left, row[i]);
    above_left += above[i];
    left += row[i];
    above[i] += row[i];
  }
}

void GSquared::add_sparse(const Margins& margins, std::size_t seen, double observed) {
  struct Outcome {
    double weight;
    /// Less the observed one.
    double statistic;
  };
  std::array<Outcome, kSparseOutcomes> outcomes{};
  std::size_t count = 0;
  double total = 0;
  double sum = 0;
  const auto [row, column, rows] = margins;
  const auto table = n_log_n();
  const double own = margins.shifted_statistic(seen, table);
  for (double weight = 1; count < outcomes.size() && weight > 1e-16 * total; ++count) {
    const auto corner = static_cast<double>(count);
    outcomes[count] = {weight, margins.shifted_statistic(count, table) - own};
    total += weight;
    sum += weight * outcomes[count].statistic;
    weight *=
        (row - corner) * (column - corner) / ((corner + 1) * (rows - row - column + corner + 1));
  }
  const double mean = sum / total;
  double tail = 0;
  for (const auto& [weight, statistic] : std::span(outcomes).first(count)) {
    const double gap = statistic - mean;
    variance_ += weight / total * gap * gap;
    third_cumulant_ += weight / total * gap * gap * gap;
    if (statistic >= -1e-9 * std::max(observed, 0.1)) tail += weight;
  }
  mean_ += observed + mean;
  log_floor_ += std::log(tail / total);
}

void GSquared::add_dense(const Margins& margins, double observed) {
  const auto imbalance = [&](double part) {
    return margins.total / part + margins.total / (margins.total - part) - 1;
  };
  const double scale =
      margins.expected_corner() < kSparseBelow
          ? 1
          : 1 + imbalance(margins.row) * imbalance(margins.column) / (6 * margins.total);
  mean_ += scale;
  variance_ += 2 * scale * scale;
  third_cumulant_ += 8 * scale * scale * scale;
  log_floor_ += std::log(std::erfc(std::sqrt(observed / scale / 2)));
}

double GSquared::log_p_value() const {
  if (variance_ <= 0) return 0;
  // The tail is never taken to fall faster than a chi-squared's, whatever the skewness says.
  const double scale = std::max(1.0, third_cumulant_ / (4 * variance_));
  const double df = variance_ / (2 * scale * scale);
  const double smooth = log_chi_squared_tail(df + (statistic_ - mean_) / scale, df);
  return std::min(0.0, std::max(smooth, log_floor_));
}

}  // namespace hyperdo
