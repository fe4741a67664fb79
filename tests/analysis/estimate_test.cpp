#include "hyperdo/analysis/estimate.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "hyperdo/core/parallel.hpp"
#include "support/errors.hpp"

namespace hyperdo::test {
namespace {

/// Rows such as "01?" over z, t and y, each with its count.
using CountedRows = std::vector<std::pair<std::string, double>>;

CountedRows stone_rows() {
  return {{"001", 81},  {"000", 6},  {"011", 234}, {"010", 36},
          {"101", 192}, {"100", 71}, {"111", 55},  {"110", 25}};
}

Estimates both_arms(const CountedRows& rows, std::size_t bootstrap = 0,
                    const std::string& text = "z -> t -> y; z -> y") {
  Dataset table{{"z", "t", "y"}, {3, {"0", "1"}}, {rows.size(), {{}, {}, {}}, {2, 2, 2}}};
  for (const auto& [cells, weight] : rows) {
    table.rows.weights.push_back(weight);
    for (std::size_t i = 0; i < 3; ++i) {
      table.rows.columns[i].push_back(cells[i] == '?' ? kMissingCode : cells[i] - '0');
    }
  }
  const Sample sample = read_sample(parse_structure(text), source_of(table));
  const std::vector<std::vector<Setting>> arms{{sample.labels.setting("t", "0")},
                                               {sample.labels.setting("t", "1")}};
  return estimate_arms(sample, {sample.labels.setting("y", "1")}, arms, {}, {bootstrap});
}

TEST(Estimate, ReversesTheKidneyStones) {
  const Estimates found = both_arms(stone_rows());
  EXPECT_NEAR(found.arms[0].intervened.value, 0.8325462, 1e-7);
  EXPECT_NEAR(found.arms[1].intervened.value, 0.778875, 1e-7);
  EXPECT_NEAR(found.arms[0].observed->value, 273.0 / 350, 1e-12);
  EXPECT_NEAR(found.arms[1].observed->value, 289.0 / 350, 1e-12);
}

TEST(Estimate, ReplicatesHaveTheBinomialSpreadWhateverTheThreadsAndOrder) {
  CountedRows rows = stone_rows();
  const std::vector<double> replicates = both_arms(rows, 1000).arms[0].observed->replicates;
  double variance = 0;
  for (const double value : replicates) variance += std::pow(value - 0.78, 2) / 1000;
  EXPECT_NEAR(variance / (0.78 * 0.22 / 350), 1, 0.15);
  std::ranges::reverse(rows);
  set_threads(1);
  EXPECT_EQ(both_arms(rows, 1000).arms[0].observed->replicates, replicates);
  set_threads(0);
}

TEST(Estimate, ArmsShareTheirReplicates) {
  const Estimates found = both_arms(stone_rows(), 20, "z -> y; z -> t");
  EXPECT_EQ(found.arms[0].intervened.replicates, found.arms[1].intervened.replicates);
}

TEST(Estimate, RecoversCellsThatAreMissingAtRandom) {
  CountedRows rows;
  for (auto [cells, weight] : stone_rows()) {
    const double lost = cells[2] == '1' && cells[1] == '0' ? 0.6 : 0.1;
    rows.emplace_back(cells, weight * (1 - lost));
    cells[0] = '?';
    rows.emplace_back(cells, weight * lost);
  }
  const Estimates found = both_arms(rows);
  EXPECT_NEAR(found.arms[0].intervened.value, 0.8325462, 1e-6);
  EXPECT_NEAR(found.incomplete_rows, 273 * 0.6 + 427 * 0.1, 1e-9);
  EXPECT_THAT(found.notes, testing::ElementsAre(testing::HasSubstr("missing cells")));
}

TEST(Estimate, GivesNoNumberThatTheDataLeaveOpen) {
  CountedRows rows = stone_rows();
  EXPECT_THAT([&] { both_arms(rows, 0, "z -> t -> y; t <-> y"); },
              fails_with<NoAnswerError>("not identified", "hedge"));
  rows.resize(6);
  EXPECT_THAT([&] { both_arms(rows); }, fails_with<NoAnswerError>("rows with z=1, t=1"));
  rows.emplace_back("11?", 80);
  EXPECT_THAT([&] { both_arms(rows); }, fails_with<NoAnswerError>("only z=1, t=1"));
}

}  // namespace
}  // namespace hyperdo::test
