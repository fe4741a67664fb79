#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "data/row_parts.hpp"
#include "hyperdo/learn/chi_squared.hpp"
#include "learn/gaussian_tests.hpp"
#include "search/gaussian_score.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::search {
namespace {

using Places = std::vector<std::size_t>;

double standard_normal(test::Generator& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

/// Two categories; four measurements, which depend on both jointly and in a chain on one another;
/// and two regimes, of which the second sets column 3.
Rows chained_measurements(test::Generator& random, std::size_t size) {
  Rows rows{
      size, std::vector<std::vector<Code>>(7), {2, 3, 0, 0, 0, 0, 2}, {}, std::vector<Values>(7)};
  for (std::size_t row = 0; row < size; ++row) {
    for (const std::size_t v : {0, 1, 6})
      rows.columns[v].push_back(static_cast<Code>(random.below(rows.state_counts[v])));
    double value = 3.0 * rows.columns[0][row] * rows.columns[1][row];
    for (std::size_t v = 2; v < 6; ++v) {
      value = (v == 3 && rows.columns[6][row] == 1 ? 0 : value) + standard_normal(random);
      rows.values[v].own().push_back(1000 + value);
    }
  }
  return rows;
}

void add_weights(Rows& rows, test::Generator& random) {
  for (std::size_t row = 0; row < rows.size; ++row)
    rows.weights.push_back(static_cast<double>(1 + random.below(3)));
}

/// Least squares by Gram-Schmidt on the rows themselves, with a dummy column for each stratum.
struct PlainRegression {
  PlainRegression(const Rows& rows, std::size_t target, const Places& inputs)
      : weight(total_weight(rows)),
        residuals(rows.values[target].begin(), rows.values[target].end()) {
    std::vector<std::vector<double>> design;
    std::map<std::vector<Code>, std::vector<double>> dummies;
    for (std::size_t row = 0; row < rows.size; ++row) {
      std::vector<Code> setting;
      for (const std::size_t v : inputs)
        setting.push_back(rows.is_measurement(v) ? 0 : rows.columns[v][row]);
      dummies.try_emplace(setting, rows.size).first->second[row] = 1;
    }
    design.reserve(dummies.size() + inputs.size() + 1);
    for (const auto& [setting, dummy] : dummies) design.push_back(dummy);
    for (const std::size_t v : inputs) {
      if (rows.is_measurement(v)) design.emplace_back(rows.values[v].begin(), rows.values[v].end());
    }
    coefficients = static_cast<double>(design.size());
    design.push_back(residuals);
    for (std::size_t i = 0; i < design.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double slope = dot(rows, design[i], design[j]) / dot(rows, design[j], design[j]);
        for (std::size_t row = 0; row < rows.size; ++row) design[i][row] -= slope * design[j][row];
      }
    }
    residuals = design.back();
    squares = dot(rows, residuals, residuals);
  }

  static double dot(const Rows& rows, const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t row = 0; row < rows.size; ++row) sum += rows.weight(row) * a[row] * b[row];
    return sum;
  }

  double weight;
  std::vector<double> residuals;
  double coefficients = 0;
  double squares = 0;
};

template <class Predicate>
Rows rows_such_that(const Rows& rows, const Predicate& is_kept) {
  std::vector<double> weights(rows.size);
  for (std::size_t row = 0; row < rows.size; ++row)
    weights[row] = is_kept(row) ? rows.weight(row) : 0;
  return rows_where(rows, weights);
}

Places some_columns_but(test::Generator& random, const Places& taken) {
  Places chosen;
  for (std::size_t v = 0; v < 6; ++v) {
    if (std::ranges::count(taken, v) == 0 && random.chance(0.4)) chosen.push_back(v);
  }
  return chosen;
}

TEST(GaussianScore, EqualsTheBicOfPlainRegressions) {
  test::Generator random(1);
  for (int trial = 0; trial < test::trials(30); ++trial) {
    Rows rows = chained_measurements(random, 120);
    if (trial % 2 == 0) add_weights(rows, random);
    const Regimes regimes{{}, {VertexId(3)}};
    const VertexId child(2 + random.below(4));
    const Rows counted = rows_such_that(
        rows, [&](std::size_t row) { return child != 3 || rows.columns[6][row] == 0; });
    const auto bic = [&](const Parents& parents) {
      const PlainRegression plain(counted, child, Places(parents.begin(), parents.end()));
      return -plain.weight / 2 *
                 (std::log(2 * std::numbers::pi * plain.squares / plain.weight) + 1) -
             (plain.coefficients + 1) * std::log(total_weight(rows)) / 2;
    };
    Parents parents;
    for (const std::size_t v : some_columns_but(random, {child})) parents.emplace_back(v);
    const Neighbourhood near =
        gaussian_score(rows, regimes, Criterion::kBic)->around(child, parents);
    ASSERT_NEAR(near.score, bic(parents), 1e-7);
    for (VertexId v; v < 6; ++v) {
      if (v == child) continue;
      ASSERT_NEAR(near.score + near.gains[v], bic(toggled(parents, v)), 1e-7);
      if (child == 3) continue;
      ASSERT_NEAR(gain_in_complete_rows(rows, regimes, child, parents, v), near.gains[v], 1e-7);
    }
  }
}

TEST(MeasurementTests, EqualPlainRegressionsOnTheRowsThatHaveTheirCells) {
  test::Generator random(2);
  for (int trial = 0; trial < test::trials(100); ++trial) {
    Rows rows = chained_measurements(random, 80);
    if (trial % 2 == 0) add_weights(rows, random);
    for (std::size_t row = 0; trial % 3 == 0 && row < 8; ++row) {
      rows.columns[1][row] = kMissingCode;
      rows.values[4].own()[row + 5] = NAN;
    }
    const std::size_t first = random.below(5);
    const Places given = some_columns_but(random, {first, 5});
    Places all = given;
    all.push_back(first);
    const Rows kept = rows_such_that(rows, [&](std::size_t row) {
      return std::ranges::none_of(all, [&](std::size_t v) { return lacks_cell(rows, v, row); });
    });
    const PlainRegression small(kept, 5, given);
    const PlainRegression large(kept, 5, all);
    const IndependenceTest found = MeasurementTests(rows, 1).test(5, first, given, Places{0});
    ASSERT_EQ(found.rows, small.weight);
    ASSERT_EQ(found.df, large.coefficients - small.coefficients);
    const double spare = large.weight - large.coefficients;
    const double z =
        std::atanh(std::sqrt(1 - large.squares / small.squares)) * std::sqrt(spare - 1);
    const double f = (small.squares / large.squares - 1) * spare / found.df;
    ASSERT_NEAR(found.log_p_value,
                rows.is_measurement(first) ? std::log(std::erfc(z / std::numbers::sqrt2))
                                           : log_f_tail(f, found.df, spare),
                1e-6);
  }
}

TEST(MeasurementTests, RejectTrueStatementsAtTheirLevel) {
  if (test::kIsSanitized) GTEST_SKIP() << "statistics alone";
  constexpr int kTables = 2000;
  test::Generator random(3);
  std::vector<int> rejected(5);
  for (int table = 0; table < kTables; ++table) {
    const Rows rows = chained_measurements(random, 50);
    const MeasurementTests tests(rows, 2);
    const Places both{0, 1};
    const std::vector results{
        tests.test(3, 5, Places{4}, Places{0}), tests.test(2, 4, Places{0, 1, 3}, both),
        tests.test(1, 4, Places{3}, Places{0}), tests.test(1, 5, Places{0, 4}, both),
        tests.test_change(4, Places{3}, both)};
    for (std::size_t i = 0; i < results.size(); ++i)
      rejected[i] += results[i].log_p_value < std::log(0.05) ? 1 : 0;
  }
  for (const int count : rejected) EXPECT_NEAR(count, 0.05 * kTables, 32);
}

TEST(MeasurementTests, SeeAnInterventionOnTheMeasurementItself) {
  test::Generator random(4);
  const Rows rows = chained_measurements(random, 200);
  EXPECT_LT(MeasurementTests(rows, 2).test_change(3, Places{2}, Places{0, 1}).log_p_value, -20);
}

TEST(FTail, HasItsClosedFormsFarPastUnderflow) {
  for (const double statistic : {0.1, 3.0, 400.0, 2e3, 1e6}) {
    for (const double df : {5.0, 300.0, 1e6}) {
      const double log_x = -std::log1p(2 * statistic / df);
      const double expected = df / 2 * log_x;
      EXPECT_NEAR(log_f_tail(statistic, 2, df), expected, -1e-8 * expected);
      const double with_four = expected + std::log1p(-df / 2 * std::expm1(log_x));
      EXPECT_NEAR(log_f_tail(statistic / 2, 4, df), with_four, -1e-7 * with_four);
    }
  }
}

}  // namespace
}  // namespace hyperdo::search
