#include "hyperdo/data/rows.hpp"

#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "support/random_models.hpp"

namespace hyperdo {
namespace {

using Totals = std::map<std::vector<Code>, double>;

void add_plainly(Totals& totals, const Rows& rows, const std::vector<std::size_t>& columns) {
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::vector<Code> key;
    key.reserve(columns.size());
    for (const std::size_t column : columns) key.push_back(rows.columns[column][row]);
    if (rows.weight(row) != 0) totals[key] += rows.weight(row);
  }
}

void expect_counts(const Rows& counted, const Totals& expected) {
  std::vector<std::size_t> all(counted.columns.size());
  std::iota(all.begin(), all.end(), 0);
  Totals found;
  add_plainly(found, counted, all);
  EXPECT_EQ(found, expected);
  EXPECT_EQ(counted.size, expected.size());
  EXPECT_EQ(counted.weights.size(), counted.size);
}

/// Half of the rows repeat an earlier one but for a cell, so that long keys nearly agree.
Rows random_rows(test::Generator& random, const std::vector<std::size_t>& state_counts) {
  Rows rows{random.below(random.chance(0.7) ? 40 : 1500), {}, state_counts};
  rows.columns.resize(state_counts.size());
  const bool has_gaps = random.chance(0.4);
  const bool is_weighted = random.chance(0.5);
  for (std::size_t row = 0; row < rows.size; ++row) {
    const std::size_t model = random.below(2 * row + 1);
    const std::size_t changed = random.below(2 * state_counts.size() + 1);
    for (std::size_t i = 0; i < state_counts.size(); ++i) {
      const std::size_t drawn =
          random.below(state_counts[i] + (has_gaps || state_counts[i] == 0 ? 1 : 0));
      const Code fresh = drawn == state_counts[i] ? kMissingCode : static_cast<Code>(drawn);
      rows.columns[i].push_back(model < row && i != changed ? rows.columns[i][model] : fresh);
    }
    if (is_weighted) rows.weights.push_back(static_cast<double>(random.below(4)) / 4);
  }
  return rows;
}

TEST(Counting, AgreesWithAMap) {
  test::Generator random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<std::size_t> state_counts(1 + random.below(trial % 5 == 0 ? 50 : 5));
    std::vector<std::size_t> columns(random.below(state_counts.size() + 2));
    for (std::size_t& column : columns) column = random.below(state_counts.size());
    Counter counter(columns);
    Totals streamed;
    for (int chunk = 0; chunk < 3; ++chunk) {
      for (std::size_t& states : state_counts) {
        states = random.chance(0.03) ? kMissingCode : states + random.below(3);
        states = std::min<std::size_t>(states, kMissingCode);
      }
      const Rows rows = random_rows(random, state_counts);
      Totals alone;
      add_plainly(alone, rows, columns);
      expect_counts(count(rows, columns), alone);
      add_plainly(streamed, rows, columns);
      counter.add(rows);
      EXPECT_EQ(counter.known_distinct(), streamed.size());
    }
    const Rows counted = std::move(counter).finish();
    expect_counts(counted, streamed);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      EXPECT_EQ(counted.state_counts[i], state_counts[columns[i]]);
    }
  }
}

TEST(Counting, TakesOtherWeights) {
  const Rows rows{3, {{0, 1, 0}}, {2}, {1, 1, 1}};
  expect_counts(count(rows, std::vector<std::size_t>{0}, std::vector{2.0, 0.0, 3.0}), {{{0}, 5}});
}

TEST(Counting, KeepsItsShapeWithNothingToCount) {
  const Rows unfed = Counter({4, 2}).finish();
  EXPECT_EQ(unfed.size, 0);
  EXPECT_EQ(unfed.columns.size(), 2);
  EXPECT_EQ(unfed.state_counts.size(), 2);
  EXPECT_EQ(count(Rows{7}).weights, std::vector{7.0});
  EXPECT_EQ(count(Rows{}).size, 0);
}

}  // namespace
}  // namespace hyperdo
