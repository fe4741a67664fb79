#include "search/count_tests.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "hyperdo/learn/independence.hpp"
#include "learn/g_squared.hpp"
#include "search/cross_tables.hpp"

namespace hyperdo::search {
namespace {

/// G² from a table of n log n, at a small part of the cost of its distribution.
class QuickGSquared {
 public:
  void add(std::span<const double> stratum, std::size_t width) {
    thread_local std::vector<double> columns;
    columns.assign(width, 0);
    double total = 0;
    double height = 0;
    for (std::size_t start = 0; start < stratum.size(); start += width) {
      double row = 0;
      for (std::size_t i = 0; i < width; ++i) {
        half_ += term(stratum[start + i]);
        row += stratum[start + i];
        columns[i] += stratum[start + i];
      }
      half_ -= term(row);
      total += row;
      height += row > 0;
    }
    if (total == 0) return;
    half_ += term(total);
    for (const double column : columns) half_ -= term(column);
    rows_ += total;
    const auto filled = static_cast<double>(width - std::ranges::count(columns, 0.0));
    pearson_mean_ += (height - 1) * (filled - 1) * (total > 2 ? total / (total - 1) : 2);
  }

  double rows() const { return rows_; }
  bool has_freedom() const { return pearson_mean_ > 0; }

  /// However sparse the table, the mean of G² stays below 1.4 times that of Pearson's statistic.
  /// This is Chernoff's bound on the tail of a chi-squared variable that is stretched as much.
  double log_p_bound() const {
    const double ratio = 2 * half_ / (1.4 * pearson_mean_);
    return ratio > 1 ? -pearson_mean_ * (ratio - 1 - std::log(ratio)) / 2 : 0;
  }

 private:
  static std::vector<double> small_terms() {
    std::vector<double> terms(4096);
    for (std::size_t n = 1; n < terms.size(); ++n) terms[n] = static_cast<double>(n) * std::log(n);
    return terms;
  }

  double term(double count) const {
    if (count < static_cast<double>(terms_.size())) {
      const auto whole = static_cast<int>(count);
      if (whole == count) return terms_[whole];
    }
    return count * std::log(count);
  }

  std::span<const double> terms_ = []() -> std::span<const double> {
    static const std::vector<double> terms = small_terms();
    return terms;
  }();
  double half_ = 0;
  double rows_ = 0;
  double pearson_mean_ = 0;
};

double log_p_of_strata(std::span<const double> table, std::size_t stratum_size, std::size_t width) {
  GSquared sum;
  std::vector<double> above(width);
  for (std::size_t start = 0; start < table.size(); start += width) {
    if (start % stratum_size == 0) std::ranges::fill(above, 0);
    sum.add_row(table.subspan(start, width), above);
  }
  return sum.log_p_value();
}

class CountTests final : public IndependenceTests {
 public:
  CountTests(const Rows& rows, std::size_t regime_count)
      : rows_(rows), tables_(rows), rows_in_(regime_count) {
    for (std::size_t row = 0; row < rows.size; ++row) rows_in_[regime_of(row)] += rows.weight(row);
  }

  double rows_in(std::size_t regime) const override { return rows_in_[regime]; }

  std::optional<double> log_p_value(const Hypothesis& hypothesis, double log_alpha) const override {
    thread_local std::vector<std::size_t> axes;
    axes.assign(hypothesis.given.begin(), hypothesis.given.end());
    if (has_regimes() && !is_regime(hypothesis.second)) axes.push_back(rows_.columns.size() - 1);
    axes.push_back(std::min(hypothesis.first, hypothesis.second));
    axes.push_back(std::max(hypothesis.first, hypothesis.second));

    double rows = 0;
    double regimes = 0;
    for (const std::size_t regime : hypothesis.regimes) {
      rows += rows_in_[regime];
      regimes += rows_in_[regime] > 0;
    }
    double needed = kLeastRowsPerFreedom;
    double cells = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const auto seen = static_cast<double>(tables_.states_seen(axes[i]));
      needed *= (is_regime(axes[i]) ? regimes : seen) - (i + 2 >= axes.size() ? 1 : 0);
      cells *= static_cast<double>(rows_.state_counts[axes[i]]);
    }
    if (needed <= 0 || rows < needed) return std::nullopt;
    if (cells > CrossTables::kMostCells) return test_sparse(axes, hypothesis.regimes, needed);

    thread_local std::vector<double> table;
    table.resize(static_cast<std::size_t>(cells));
    tables_.count(axes, table);
    const std::size_t width = rows_.state_counts[axes.back()];
    const std::size_t stratum = width * rows_.state_counts[axes[axes.size() - 2]];
    if (hypothesis.regimes.size() < rows_in_.size()) {
      keep_regimes(table, is_regime(axes.back()) ? 1 : stratum, hypothesis.regimes);
    }
    QuickGSquared quick;
    for (std::size_t start = 0; start < table.size(); start += stratum) {
      quick.add(std::span(table).subspan(start, stratum), width);
    }
    if (!quick.has_freedom() || quick.rows() < needed) return std::nullopt;
    const double bound = quick.log_p_bound();
    return bound < log_alpha ? bound : log_p_of_strata(table, stratum, width);
  }

  bool determines(VertexId argument, VertexId function) const override {
    const std::size_t width = rows_.state_counts[function];
    const std::size_t cells = rows_.state_counts[argument] * width;
    if (cells > CrossTables::kMostCells) return false;
    std::vector<double> table(cells);
    tables_.count(std::array<std::size_t, 2>{argument, function}, table);
    for (std::size_t start = 0; start < cells; start += width) {
      const auto row = std::span(table).subspan(start, width);
      if (std::ranges::count(row, 0.0) + 1 < std::ssize(row)) return false;
    }
    return std::reduce(table.begin(), table.end()) >=
           kLeastRowsPerFreedom * static_cast<double>(cells);
  }

 private:
  bool has_regimes() const { return rows_in_.size() > 1; }
  bool is_regime(std::size_t column) const {
    return has_regimes() && column + 1 == rows_.columns.size();
  }
  std::size_t regime_of(std::size_t row) const {
    return has_regimes() ? rows_.columns.back()[row] : 0;
  }

  void keep_regimes(std::span<double> table, std::size_t stride,
                    std::span<const std::size_t> regimes) const {
    for (std::size_t i = 0; i * stride < table.size(); ++i) {
      if (std::ranges::binary_search(regimes, i % rows_.state_counts.back())) continue;
      std::ranges::fill(table.subspan(i * stride, stride), 0);
    }
  }

  std::optional<double> test_sparse(std::span<const std::size_t> axes,
                                    std::span<const std::size_t> regimes, double needed) const {
    std::vector<double> weights(rows_.size);
    for (std::size_t row = 0; row < rows_.size; ++row) {
      if (std::ranges::binary_search(regimes, regime_of(row))) weights[row] = rows_.weight(row);
    }
    const std::size_t given = axes.size() - 2;
    const auto test =
        test_independence(rows_, axes[given], axes.back(), axes.first(given), weights);
    if (!test.is_informative() || test.rows < needed) return std::nullopt;
    return test.log_p_value;
  }

  const Rows& rows_;
  CrossTables tables_;
  std::vector<double> rows_in_;
};

}  // namespace

std::unique_ptr<IndependenceTests> count_tests(const Rows& rows, const Regimes& regimes) {
  return std::make_unique<CountTests>(rows, regimes.size());
}

}  // namespace hyperdo::search
