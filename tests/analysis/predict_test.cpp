#include "hyperdo/analysis/predict.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/core/error.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/sampled_tables.hpp"

namespace hyperdo::test {
namespace {

constexpr std::size_t kColumnsSeen = 4;

/// Any states at all, some missing. The last variable has no column; its place goes to "set", which
/// intervenes on variable 1 in some rows.
Dataset arbitrary_cases(const Model& model, Generator& random) {
  Dataset table = empty_table(model);
  table.names.back() = "set";
  table.states.back() = {model.name(VertexId(1))};
  table.rows.state_counts.back() = 1;
  for (; table.rows.size < 25; ++table.rows.size) {
    const bool is_set = random.chance(0.3);
    for (std::size_t v = 0; v < kColumnsSeen; ++v) {
      const bool is_seen = random.chance(0.7) || (is_set && v == 1);
      table.rows.columns[v].push_back(is_seen ? random.below(table.states[v].size())
                                              : kMissingCode);
    }
    table.rows.columns.back().push_back(is_set ? 0 : kMissingCode);
    table.rows.weights.push_back(0.5 + random.uniform());
  }
  return table;
}

Conditions conditions_of(const Rows& rows, std::size_t row, std::size_t first_column = 0) {
  Conditions conditions;
  for (std::size_t v = first_column; v < kColumnsSeen; ++v) {
    if (rows.columns[v][row] == kMissingCode) continue;
    const bool is_set = v == 1 && rows.columns.back()[row] == 0;
    (is_set ? conditions.intervention : conditions.given)
        .push_back({VertexId(v), StateId(rows.columns[v][row])});
  }
  return conditions;
}

void expect_prediction(const Enumeration& truth, std::span<const PredictedColumn> columns,
                       std::size_t row) {
  if (truth.evidence() == 0) {
    EXPECT_EQ(columns[0].states[row], kMissingCode);
    EXPECT_TRUE(std::isnan(columns[1].numbers[row]));
    return;
  }
  const auto expected = truth.joint(std::vector{VertexId(0)});
  for (std::size_t state = 0; state < expected.size(); ++state) {
    EXPECT_NEAR(columns[1 + state].numbers[row], expected[state], 1e-9);
  }
  EXPECT_NEAR(expected.at(columns[0].states[row]), std::ranges::max(expected), 1e-9);
}

void expect_imputation(const Enumeration& truth, const Rows& rows, const Predictions& found,
                       std::size_t row) {
  std::vector<VertexId> seen;
  std::size_t cell = 0;
  for (VertexId v; v < kColumnsSeen; ++v) {
    EXPECT_TRUE(truth.evidence() > 0 || found.columns[v].states[row] == rows.columns[v][row]);
    seen.push_back(v);
    cell = cell * rows.state_counts[v] + found.columns[v].states[row];
  }
  if (truth.evidence() == 0) return;
  const auto joint = truth.joint(seen);
  EXPECT_NEAR(joint.at(cell), std::ranges::max(joint), 1e-9);
}

TEST(Predict, AgreesWithEnumeration) {
  Generator random(1);
  std::size_t all_impossible = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Model model = random.model({.variables = 5, .zeros = trial % 2 == 0 ? 0 : 0.1});
    bool exists = Enumeration::of(model, {}).has_value();
    for (StateId state; state < model.state_count(VertexId(1)); ++state) {
      exists = exists && Enumeration::of(model, {{{VertexId(1), state}}});
    }
    if (!exists) continue;
    const Dataset table = arbitrary_cases(model, random);
    Predictions found;
    const PredictionSummary summary =
        predict(Engine(model), source_of(table),
                {.targets = {VertexId(0)}, .impute = true, .intervened = "set"},
                [&](const Predictions& chunk) { found = chunk; });
    ASSERT_EQ(found.size, table.rows.size);
    double total = 0;
    std::size_t impossible = 0;
    for (std::size_t row = 0; row < found.size; ++row) {
      const Enumeration truth = Enumeration::of(model, conditions_of(table.rows, row)).value();
      EXPECT_NEAR(std::exp(found.columns.back().numbers[row]), truth.evidence(), 1e-12);
      total += table.rows.weights[row] * std::log(static_cast<double>(truth.evidence()));
      impossible += truth.evidence() == 0 ? 1 : 0;
      expect_imputation(truth, table.rows, found, row);
      expect_prediction(Enumeration::of(model, conditions_of(table.rows, row, 1)).value(),
                        std::span(found.columns).subspan(kColumnsSeen), row);
    }
    EXPECT_TRUE(summary.log_likelihood == total || std::abs(summary.log_likelihood - total) < 1e-9);
    EXPECT_EQ(summary.impossible.count, impossible);
    EXPECT_EQ(summary.unobserved, std::vector{VertexId(4)});
    all_impossible += impossible;
  }
  EXPECT_GT(all_impossible, 0);
}

TEST(Predict, ReadsATableAgainThatItCannotKeep) {
  const Model model = Builder().add({"a"}, {"b"}, {1, 3, 4, 1}).model();
  Generator random(2);
  Dataset table = empty_table(model);
  add_samples(table, model, 700'000, random);
  int readings = 0;
  const DataSource source = [&](const auto&... arguments) {
    if (++readings == 5) add_samples(table, model, 1, random);
    return source_of(table)(arguments...);
  };
  const auto scores = [&](double memory_limit) {
    std::vector<double> all;
    predict(Engine(model), source, {.query = {memory_limit}}, [&](const Predictions& chunk) {
      all.insert(all.end(), chunk.columns[0].numbers.begin(), chunk.columns[0].numbers.end());
    });
    return all;
  };
  const std::vector<double> kept = scores(1e9);
  EXPECT_EQ(readings, 1);
  EXPECT_EQ(kept.size(), 700'000);
  EXPECT_TRUE(scores(5e7) == kept);
  EXPECT_EQ(readings, 3);
  EXPECT_THROW(scores(5e7), InputError);
}

}  // namespace
}  // namespace hyperdo::test
