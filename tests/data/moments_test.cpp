#include "data/moments.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/core/parallel.hpp"
#include "support/random_models.hpp"
#include "support/simd.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

Moments plain_moments(const Rows& rows, std::span<const std::size_t> columns) {
  std::vector<std::size_t> complete;
  Moments plain;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const auto lacks = [&](std::size_t column) { return std::isnan(rows.values[column][row]); };
    if (std::ranges::any_of(columns, lacks)) continue;
    complete.push_back(row);
    plain.weight += rows.weight(row);
  }
  std::vector<std::vector<long double>> deviations;
  for (const std::size_t column : columns) {
    const Values& values = rows.values[column];
    long double mean = 0;
    for (const std::size_t row : complete) {
      mean += rows.weight(row) * static_cast<long double>(values[row]) / plain.weight;
    }
    plain.means.push_back(plain.weight > 0 ? static_cast<double>(mean) : 0);
    deviations.emplace_back();
    for (const std::size_t row : complete) deviations.back().push_back(values[row] - mean);
  }
  for (const auto& left : deviations) {
    for (const auto& right : deviations) {
      long double sum = 0;
      for (std::size_t i = 0; i < complete.size() && plain.weight > 0; ++i) {
        sum += rows.weight(complete[i]) * left[i] * right[i];
      }
      plain.scatter.push_back(static_cast<double>(sum));
    }
  }
  return plain;
}

/// The first column is far from zero, and the second is constant.
Rows drawn_measurements(test::Generator& random, std::size_t size, std::size_t width) {
  Rows rows{.size = size, .values = std::vector<Values>(width)};
  const double gaps = random.chance(.5) ? 0 : .03;
  const bool is_weighted = random.chance(.5);
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t i = 0; i < width; ++i) {
      const double value = i == 1 ? .1 : random.uniform() + (i == 0 ? 1e9 : 0);
      rows.values[i].own().push_back(random.chance(gaps) ? NAN : value);
    }
    if (is_weighted) rows.weights.push_back(static_cast<double>(random.below(4)) / 2);
  }
  return rows;
}

void expect_plain_moments(const Rows& rows) {
  std::vector<std::size_t> columns;
  for (std::size_t i = rows.values.size(); i > 0; --i) columns.push_back(i - 1);
  const Moments plain = plain_moments(rows, columns);
  test::on_each_simd_target([&] {
    const Moments fast = moments_of(rows, columns);
    EXPECT_EQ(fast.weight, plain.weight);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      EXPECT_NEAR(fast.means[i], plain.means[i], 1e-14 * plain.means[i]);
      if (columns[i] != 1) continue;
      EXPECT_EQ(fast.scatter[i * columns.size() + i], 0);
    }
    EXPECT_THAT(fast.scatter,
                testing::Pointwise(testing::DoubleNear(1e-12 * plain.weight), plain.scatter));
  });
}

TEST(Moments, EqualThePlainSums) {
  test::Generator random(3);
  for (int trial = 0; trial < test::trials(60); ++trial) {
    const std::size_t size = random.below(trial % 3 == 0 ? 5 : 800);
    expect_plain_moments(drawn_measurements(random, size, random.below(14)));
  }
}

TEST(Moments, AreTheSameOnAnyNumberOfThreads) {
  test::Generator random(4);
  const Rows rows = drawn_measurements(random, 45'000, 5);
  if (!test::kIsSanitized) expect_plain_moments(rows);
  const std::vector<std::size_t> columns = {0, 1, 2, 3, 4};
  set_threads(1);
  const Moments alone = moments_of(rows, columns);
  set_threads(0);
  EXPECT_EQ(moments_of(rows, columns).scatter, alone.scatter);
  EXPECT_EQ(moments_of(rows, {}, std::vector<double>(rows.size, 2)).weight, 90'000);
}

}  // namespace
}  // namespace hyperdo
