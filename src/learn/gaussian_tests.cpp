#include "learn/gaussian_tests.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "data/row_parts.hpp"
#include "hyperdo/learn/chi_squared.hpp"

namespace hyperdo {
namespace {

/// What is left of a scatter's last measurement, once the others are regressed out.
struct Unexplained {
  explicit Unexplained(Scatter scatter) : weight(scatter.weight) {
    const std::size_t last = scatter.size() - 1;
    coefficients = static_cast<double>(scatter.strata + scatter.regress_out(last));
    varies = scatter.varies(last);
    squares = std::max(scatter.at(last, last), scatter.floors[last]);
  }

  double df() const { return weight - coefficients; }

  double weight;
  double coefficients = 0;
  double squares = 0;
  bool varies = false;
};

/// Of the last two measurements, given the others. The statistic is z².
IndependenceTest fisher_z(Scatter scatter) {
  const std::size_t x = scatter.size() - 2;
  const std::size_t y = x + 1;
  const double df =
      scatter.weight - static_cast<double>(scatter.strata + scatter.regress_out(x) + 2);
  if (df < 1 || !scatter.varies(x) || !scatter.varies(y)) return {.rows = scatter.weight};
  const double correlation =
      std::abs(scatter.at(x, y)) / std::sqrt(scatter.at(x, x)) / std::sqrt(scatter.at(y, y));
  const double z = std::atanh(std::min(correlation, 1 - kLeastUnexplained));
  return {df * z * z, 1, log_chi_squared_tail(df * z * z, 1), scatter.weight};
}

/// Of nested regressions on the same rows. The statistic is G², and the p-value that of F.
IndependenceTest nested_f(const Unexplained& small, const Unexplained& large) {
  const double df = large.coefficients - small.coefficients;
  if (df < 1 || large.df() < 1 || !small.varies) return {.rows = small.weight};
  const double ratio = std::max(small.squares / large.squares, 1.0);
  return {small.weight * std::log(ratio), df,
          log_f_tail((ratio - 1) * large.df() / df, df, large.df()), small.weight};
}

/// Bartlett's test that regressions leave the same variance.
IndependenceTest equal_variances(std::span<const Unexplained> parts, const Unexplained& all) {
  const double df = static_cast<double>(parts.size()) - 1;
  double statistic = 0;
  double reciprocals = -1 / all.df();
  for (const Unexplained& part : parts) {
    statistic += part.df() * std::log(all.squares / all.df() / (part.squares / part.df()));
    reciprocals += 1 / part.df();
  }
  statistic /= 1 + reciprocals / (3 * df);
  return {statistic, df, log_chi_squared_tail(statistic, df)};
}

/// Independent tests, as one.
class CombinedTests {
 public:
  void add(const IndependenceTest& test) {
    sum_.statistic += test.statistic;
    sum_.df += test.df;
    sum_.log_p_value += test.log_p_value;
    sum_.rows += test.rows;
    informative_ += test.is_informative() ? 1 : 0;
  }

  IndependenceTest result() const {
    IndependenceTest all = sum_;
    if (informative_ > 1)
      all.log_p_value = log_chi_squared_tail(-2 * sum_.log_p_value, 2 * informative_);
    return all;
  }

 private:
  IndependenceTest sum_;
  double informative_ = 0;
};

}  // namespace

RegressionColumns regression_on(const Rows& rows, std::span<const std::size_t> columns) {
  RegressionColumns sorted;
  sorted.measurements.reserve(columns.size() + 2);
  for (const std::size_t column : columns) {
    (rows.is_measurement(column) ? sorted.measurements : sorted.categories).push_back(column);
  }
  return sorted;
}

MeasurementTests::MeasurementTests(const Rows& rows, std::size_t regime_count) : rows_(rows) {
  if (regime_count == 1) {
    products_.emplace_back(std::in_place, rows);
    return;
  }
  std::vector<double> weights(rows.size);
  for (std::size_t regime = 0; regime < regime_count; ++regime) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      weights[row] = rows.columns.back()[row] == regime ? rows.weight(row) : 0;
    }
    const Rows& part = parts_.emplace_back(rows_where(rows, weights));
    std::optional<Products>& products = products_.emplace_back();
    if (part.size >= rows.columns.size()) products.emplace(part);
  }
}

Scatter MeasurementTests::scatter(std::size_t regime, const RegressionColumns& columns) const {
  const std::optional<Products>& products = products_[regime];
  return products ? products->scatter(columns) : scatter_within(parts_[regime], columns);
}

IndependenceTest MeasurementTests::test(std::size_t first, std::size_t second,
                                        std::span<const std::size_t> given,
                                        std::span<const std::size_t> regimes) const {
  if (!rows_.is_measurement(second)) std::swap(first, second);
  if (!rows_.is_measurement(second)) return {};
  RegressionColumns columns = regression_on(rows_, given);
  CombinedTests combined;
  if (rows_.is_measurement(first)) {
    columns.measurements.push_back(std::min(first, second));
    columns.measurements.push_back(std::max(first, second));
    for (const std::size_t regime : regimes) combined.add(fisher_z(scatter(regime, columns)));
    return combined.result();
  }
  columns.measurements.push_back(second);
  RegressionColumns with_first = columns;
  with_first.categories.push_back(first);
  columns.present = {first};
  for (const std::size_t regime : regimes) {
    combined.add(
        nested_f(Unexplained(scatter(regime, columns)), Unexplained(scatter(regime, with_first))));
  }
  return combined.result();
}

IndependenceTest MeasurementTests::test_change(std::size_t measurement,
                                               std::span<const std::size_t> given,
                                               std::span<const std::size_t> regimes) const {
  RegressionColumns columns = regression_on(rows_, given);
  columns.measurements.push_back(measurement);
  std::vector<Unexplained> parts;
  std::vector<std::size_t> skipped;
  for (std::size_t regime = 0; regime < products_.size(); ++regime) {
    if (std::ranges::binary_search(regimes, regime)) {
      const Unexplained part(scatter(regime, columns));
      if (part.df() >= 1) {
        parts.push_back(part);
        continue;
      }
    }
    skipped.push_back(regime);
  }
  if (parts.size() < 2) return {};
  Unexplained apart = parts[0];
  for (const Unexplained& part : std::span(parts).subspan(1)) {
    apart.weight += part.weight;
    apart.coefficients += part.coefficients;
    apart.squares += part.squares;
  }
  columns.skipped = std::move(skipped);
  const Unexplained pooled(scatter_within(rows_, columns));
  CombinedTests combined;
  combined.add(nested_f(pooled, apart));
  if (pooled.varies) combined.add(equal_variances(parts, apart));
  return combined.result();
}

}  // namespace hyperdo
