// The engine against brute force, on seeded random models and queries.

#include <algorithm>
#include <cmath>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/model/intervention.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/simd.hpp"

namespace hyperdo {
namespace {

using test::Enumeration;
using test::fails_with;
using test::Generator;
using test::Recipe;

/// Small probabilities too must be right to twelve digits, and zero only if they are impossible.
void expect_probabilities(std::span<const double> found, const std::vector<long double>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto wanted = static_cast<double>(expected[i]);
    ASSERT_NEAR(found[i], wanted, 1e-12 * wanted + 1e-320) << "entry " << i;
    ASSERT_EQ(found[i] == 0, expected[i] == 0) << "entry " << i;
  }
}

void expect_log(std::optional<double> found, long double probability) {
  const auto wanted = static_cast<double>(std::log(probability));
  EXPECT_NEAR(found.value_or(NAN), wanted, 1e-12 * (1 + std::abs(wanted)));
}

void expect_marginals(const Marginals& found, const Enumeration& truth) {
  for (std::size_t i = 0; i < found.targets.size(); ++i) {
    expect_probabilities(found.of(i), truth.joint({&found.targets[i], 1}));
  }
  expect_log(found.log_evidence, truth.evidence());
}

void expect_explanation(const Engine& engine, const std::vector<VertexId>& targets,
                        const Conditions& conditions, const Enumeration& truth) {
  const Explanation found = engine.most_probable(targets, conditions);
  const std::vector<long double> joint = truth.joint(targets);
  std::size_t index = 0;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    ASSERT_EQ(found.settings[i].variable, targets[i]);
    index = index * engine.model().state_count(targets[i]) + found.settings[i].state;
  }
  expect_log(found.log_probability, std::ranges::max(joint));
  expect_log(found.log_probability, joint[index]);
  expect_log(found.log_evidence, truth.evidence());
}

struct Tally {
  int answered = 0;
  int impossible = 0;
  int undefined = 0;
};

void check_query(const Engine& engine, const Conditions& conditions,
                 const std::vector<VertexId>& few, Tally& tally) {
  const std::vector<VertexId> all = all_variables(engine.model());
  const auto ask = [&] { engine.marginals(few, conditions); };
  const auto truth = Enumeration::of(engine.model(), conditions);
  if (!truth) {
    ++tally.undefined;
    EXPECT_THROW(ask(), NoAnswerError);
    EXPECT_THAT([&] { engine.marginals(few, {conditions.intervention}); },
                fails_with<NoAnswerError>("no distribution"));
    return;
  }
  if (truth->evidence() == 0) {
    ++tally.impossible;
    EXPECT_THAT(ask, fails_with<NoAnswerError>("impossible evidence"));
    EXPECT_THROW(engine.joint(few, conditions), NoAnswerError);
    EXPECT_THROW(engine.most_probable(few, conditions), NoAnswerError);
    return;
  }
  ++tally.answered;
  for (const auto& targets : {all, few}) {
    expect_marginals(engine.marginals(targets, conditions), *truth);
    expect_explanation(engine, targets, conditions, *truth);
  }
  const Joint joint = engine.joint(few, conditions);
  expect_probabilities(joint.probabilities, truth->joint(few));
  expect_log(joint.log_evidence, truth->evidence());

  const Engine redirected(intervene(engine.model(), conditions.intervention));
  expect_marginals(redirected.marginals(few, {{}, conditions.given, conditions.likelihoods}),
                   *truth);
}

/// Each query is asked twice, with new values the second time, so that its plans are reused.
Tally check_models(const Recipe& recipe, int count) {
  Tally tally;
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Engine engine(random.model(recipe));
    const Conditions conditions = random.conditions(engine.model());
    const auto few = random.some_of(all_variables(engine.model()), random.below(4));
    check_query(engine, conditions, few, tally);
    check_query(engine, random.redrawn(engine.model(), conditions), few, tally);
  }
  EXPECT_GT(tally.answered, count / 3);
  return tally;
}

constexpr Recipe kNetwork{
    .variables = 9, .largest_block = 1, .largest_tail = 4, .extra_hyperedges = 0, .normalised = 1};

TEST(Enumeration, Hypergraphs) { check_models({}, 400); }

TEST(Enumeration, Networks) { check_models(kNetwork, 200); }

TEST(Enumeration, Zeros) {
  const Tally tally = check_models({.fewest_states = 2, .extra_hyperedges = 1, .zeros = 0.15}, 400);
  EXPECT_GT(tally.impossible, 50);
  EXPECT_GT(tally.undefined, 50);
  check_models({.extra_hyperedges = 1, .zeros = 0.6, .normalised = 0.9}, 400);
}

TEST(Enumeration, ExtremeMagnitudes) {
  check_models({.extra_hyperedges = 1, .decades = 20}, 100);
  check_models({.extra_hyperedges = 1, .zeros = 0.05, .decades = 150}, 200);
  check_models({.variables = 3, .extra_hyperedges = 1, .decades = 308, .normalised = 0}, 200);
}

TEST(Enumeration, TablesLargeEnoughForEveryKernelOnEveryTarget) {
  test::on_each_simd_target([] {
    check_models({.variables = 5, .fewest_states = 3, .most_states = 9, .largest_tail = 3}, 12);
    check_models({.variables = 5,
                  .fewest_states = 3,
                  .most_states = 9,
                  .largest_block = 1,
                  .largest_tail = 3,
                  .extra_hyperedges = 0,
                  .zeros = 0.7,
                  .normalised = 1},
                 12);
    check_models({.variables = 12,
                  .fewest_states = 2,
                  .most_states = 2,
                  .largest_block = 8,
                  .largest_head = 5,
                  .largest_tail = 4},
                 8);
  });
}

TEST(Enumeration, WideNumbersInLargeTables) {
  check_models(
      {.variables = 5, .fewest_states = 3, .most_states = 9, .extra_hyperedges = 1, .decades = 120},
      12);
}

TEST(Enumeration, TablesLargeEnoughForThreadsAndSearch) {
  check_models({.variables = 5,
                .fewest_states = 11,
                .most_states = 14,
                .largest_block = 3,
                .largest_tail = 3,
                .extra_hyperedges = 4},
               3);
}

TEST(Enumeration, PartitionFunction) {
  for (int seed = 0; seed < 100; ++seed) {
    Generator random(seed);
    const Model model =
        random.model({.largest_block = 6, .zeros = 0.03, .decades = seed % 2 * 99.0 + 1});
    Conditions conditions = random.conditions(model);
    conditions.intervention.clear();
    if (const long double truth = test::enumerated_partition(model, conditions); truth > 0) {
      expect_log(Engine(model).log_partition(conditions), truth);
    } else {
      EXPECT_THROW(Engine(model).log_partition(conditions), NoAnswerError);
    }
  }
}

/// Few rows, or large tables, are run one at a time; many rows share vector lanes.
void check_rows(const Recipe& recipe, std::size_t row_count, double missing, int seed) {
  SCOPED_TRACE(seed);
  Generator random(seed);
  const Engine engine(random.model(recipe));
  const Model& model = engine.model();
  const Conditions common = random.conditions(model);
  EvidenceRows rows{random.some_of(all_variables(model), 3), 0, {}};
  std::vector<Enumeration> truths;
  for (std::size_t attempt = 0; attempt < row_count; ++attempt) {
    Conditions seen = common;
    std::vector<std::int32_t> cells;
    for (const VertexId column : rows.columns) {
      const StateId state(random.below(model.state_count(column)));
      cells.push_back(random.chance(missing) ? EvidenceRows::kMissing
                                             : static_cast<std::int32_t>(state));
      if (cells.back() != EvidenceRows::kMissing) seen.given.push_back({column, state});
    }
    if (auto truth = Enumeration::of(model, seen); truth && truth->evidence() > 0) {
      truths.push_back(std::move(*truth));
      rows.states.insert(rows.states.end(), cells.begin(), cells.end());
      ++rows.row_count;
    }
  }
  if (truths.empty()) return;
  const std::vector<VertexId> all = all_variables(model);
  const RowMarginals found = engine.marginals_by_row(all, rows, common);
  for (std::size_t row = 0; row < truths.size(); ++row) {
    for (const VertexId v : all) expect_probabilities(found.of(row, v), truths[row].joint({&v, 1}));
    expect_log(found.log_evidence[row], truths[row].evidence());
  }
}

TEST(Enumeration, RowsOfEvidence) {
  for (int seed = 0; seed < 20; ++seed) {
    check_rows({.zeros = 0.02}, 70, 0.3, seed);
    check_rows(kNetwork, 40, 0.3, seed);
    check_rows({.extra_hyperedges = 1, .decades = 150}, 40, 0.3, seed);
  }
  for (int seed = 0; seed < 6; ++seed) {
    check_rows({.variables = 4,
                .fewest_states = 9,
                .most_states = 12,
                .largest_head = 4,
                .largest_tail = 3},
               12, 0.1, seed);
  }
}

}  // namespace
}  // namespace hyperdo
