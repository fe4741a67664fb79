#include "hyperdo/learn/independence.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>

#include "hyperdo/learn/chi_squared.hpp"
#include "support/builder.hpp"
#include "support/sampled_tables.hpp"

namespace hyperdo::test {
namespace {

constexpr std::array<std::size_t, 1> kThirdColumn{2};

Rows two_by_two(double a, double b, double c, double d) {
  return {4, {{0, 0, 1, 1}, {0, 1, 0, 1}}, {2, 2}, {a, b, c, d}};
}

/// The textbook sum for the first two columns given the third.
IndependenceTest plain_g_squared(const Rows& rows) {
  struct Stratum {
    std::map<std::pair<Code, Code>, double> cells;
    std::map<Code, double> first;
    std::map<Code, double> second;
    double total = 0;
  };
  std::map<Code, Stratum> strata;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const std::array codes{rows.columns[0][row], rows.columns[1][row], rows.columns[2][row]};
    if (rows.weight(row) == 0 || std::ranges::count(codes, kMissingCode) > 0) continue;
    Stratum& own = strata[codes[2]];
    for (double* sum : {&own.cells[{codes[0], codes[1]}], &own.first[codes[0]],
                        &own.second[codes[1]], &own.total}) {
      *sum += rows.weight(row);
    }
  }
  IndependenceTest test;
  for (auto& [code, own] : strata) {
    for (const auto& [cell, n] : own.cells) {
      test.statistic +=
          2 * n * std::log(n * own.total / own.first[cell.first] / own.second[cell.second]);
    }
    test.df += static_cast<double>((own.first.size() - 1) * (own.second.size() - 1));
    test.rows += own.total;
  }
  return test;
}

/// Independent columns. A larger `skew` makes the later states rarer.
Rows independent_rows(Generator& random, std::size_t size, std::vector<std::size_t> states,
                      double skew = 1) {
  Rows rows{size, {}, std::move(states)};
  for (const std::size_t count : rows.state_counts) {
    for (Code& code : rows.columns.emplace_back(size)) {
      code = static_cast<Code>(std::pow(random.uniform(), skew) * static_cast<double>(count));
    }
  }
  return rows;
}

std::size_t rejections(const DataReport& report) {
  return std::ranges::count(report.tests, true, &TestedStatement::is_rejected);
}

TEST(IndependenceTest, AgreesWithTheTextbookSum) {
  Generator random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Rows rows =
        independent_rows(random, 1 + random.below(200),
                         {1 + random.below(5), 1 + random.below(5), 1 + random.below(9)}, 2);
    for (std::size_t row = 0; row < rows.size; ++row) {
      rows.weights.push_back(static_cast<double>(random.below(4)) * (trial % 2 == 0 ? 1 : 10.25));
      if (random.chance(0.2)) rows.columns[random.below(3)][row] = kMissingCode;
    }
    const IndependenceTest expected = plain_g_squared(rows);
    const IndependenceTest found = test_independence(rows, 1, 0, kThirdColumn);
    EXPECT_NEAR(found.statistic, expected.statistic, 1e-9);
    EXPECT_EQ(found.df, expected.df);
    EXPECT_EQ(found.rows, expected.rows);
    EXPECT_LE(found.log_p_value, 0);
  }
}

TEST(IndependenceTest, IsChiSquaredForLargeCountsAndNeverBelowExactForTinyOnes) {
  for (const double corner : {1.003e6, 1.01e6, 5e6}) {
    const IndependenceTest test = test_independence(two_by_two(corner, 1e6, 1e6, 1e6), 0, 1);
    EXPECT_NEAR(test.log_p_value / log_chi_squared_tail(test.statistic, 1), 1, 1e-5);
  }
  // Two events that each occur once in 1,000 rows coincide with a chance of 0.001.
  EXPECT_NEAR(test_independence(two_by_two(1, 0, 0, 999), 0, 1).log_p_value, std::log(1e-3), 1e-9);
  EXPECT_NEAR(test_independence(two_by_two(0, 1, 1, 998), 0, 1).log_p_value, 0, 1e-9);
  EXPECT_NEAR(test_independence(two_by_two(4, 0, 0, 4), 0, 1).log_p_value, std::log(2.0 / 70),
              1e-9);
}

TEST(IndependenceTest, StaysCalibratedInSparseStrataWhereChiSquaredDoesNot) {
  constexpr int kTrials = 1000;
  Generator random(2);
  for (const std::size_t strata : {20, 60}) {
    int alarms = 0;
    int plain_alarms = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const auto test =
          test_independence(independent_rows(random, 400, {3, 3, strata}), 0, 1, kThirdColumn);
      alarms += test.log_p_value < std::log(0.05) ? 1 : 0;
      plain_alarms += log_chi_squared_tail(test.statistic, test.df) < std::log(0.05) ? 1 : 0;
    }
    EXPECT_NEAR(alarms, 0.05 * kTrials, 0.025 * kTrials);
    EXPECT_GT(plain_alarms, 0.15 * kTrials);
  }
}

TEST(DataCheck, RarelyRejectsATrueStructure) {
  constexpr int kTrials = 200;
  Generator random(3);
  int alarms = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Model model = random.model({.variables = 7, .fewest_states = 2});
    Dataset table = empty_table(model);
    add_samples(table, model, 50U << random.below(6), random);
    alarms += rejections(check(Structure(model.graph()), source_of(table))) > 0 ? 1 : 0;
  }
  EXPECT_LE(alarms, 0.08 * kTrials);
}

TEST(DataCheck, RanksAndCorrectsByHolm) {
  const Model model = Builder()
                          .add({"a"}, {"b"}, {9, 1, 1, 9})
                          .add({"b"}, {"c"}, {9, 1, 1, 9})
                          .add({"a"}, {"d"}, {5, 4, 4, 5})
                          .model();
  Generator random(4);
  Dataset table = empty_table(model);
  add_samples(table, model, 20'000, random);
  const DataReport report = check(parse_structure("a -> b; c; d"), source_of(table));
  ASSERT_EQ(report.tests.size(), 5);
  EXPECT_EQ(report.tests[0].statement, (Independence{{VertexId(1)}, {VertexId(2)}}));
  EXPECT_LT(report.tests[1].test.log_p_value, -1000);
  for (std::size_t i = 0; i < 5; ++i) {
    EXPECT_DOUBLE_EQ(report.tests[i].log_adjusted_p_value,
                     report.tests[i].test.log_p_value + std::log(5 - i));
  }
  EXPECT_EQ(rejections(report), 5);

  // A hidden cause, named or not, leaves no statement about the pairs that it joins.
  for (const char* text : {"a <-> b -> c", "a <- h -> b -> c; hidden h"}) {
    const DataReport hidden = check(parse_structure(text), source_of(table));
    ASSERT_EQ(hidden.tests.size(), 1);
    EXPECT_EQ(hidden.structure.names()[hidden.tests[0].statement.given.at(0)], "b");
    EXPECT_EQ(rejections(hidden), 0);
  }
  EXPECT_THAT(check(parse_structure("a -> b -> c; b <-> c"), source_of(table)).tests,
              testing::IsEmpty());
}

TEST(DataCheck, IsNotMisledByInterventions) {
  const Model model = Builder()
                          .add({}, {"a", "b"}, {5, 1, 1, 5})
                          .add({}, {"b", "c"}, {5, 1, 1, 5})
                          .add({}, {"d"}, {9, 1})
                          .model();
  Generator random(5);
  Dataset table = empty_table(model);
  table.names.emplace_back("set");
  table.states.push_back({"none", "a + c", "a + d"});
  table.rows.columns.emplace_back();
  table.rows.state_counts.push_back(3);
  const auto add = [&](Code regime, const std::vector<Setting>& intervention) {
    add_samples(table, model, 2000, random, intervention);
    table.rows.columns.back().resize(table.rows.size, regime);
  };
  add(0, {});
  for (const char* state : {"0", "1"}) {
    // Setting both ends of the path makes its middle a collider.
    add(1, {model.setting("a", state), model.setting("c", "0")});
    add(1, {model.setting("a", state), model.setting("c", "1")});
    add(2, {model.setting("a", state), model.setting("d", state)});
  }
  const Structure structure(model.graph());
  EXPECT_GT(rejections(check(structure, source_of(table))), 0);
  const DataReport report = check(structure, source_of(table), {.intervened = "set"});
  EXPECT_EQ(rejections(report), 0);
  ASSERT_EQ(report.tests.size(), 4);
  for (const TestedStatement& each : report.tests) {
    EXPECT_EQ(each.test.rows, each.statement.given.empty() ? 10'000 : 6000);
  }
}

}  // namespace
}  // namespace hyperdo::test
