#include "hyperdo/causal/ranking.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

constexpr std::size_t kRankedModels = test::kIsSanitized ? 25 : 300;

/// From one marginal query. Nothing if that has no answer.
std::optional<double> by_one_query(const Engine& engine, const RankQuestion& question,
                                   const std::vector<Setting>& candidates) {
  try {
    const Marginals all =
        engine.marginals(all_variables(engine.model()), conditions_with(question, candidates));
    double sum = 0;
    for (const auto& [variable, state, value] : question.outcome) sum += all.of(variable)[state];
    return sum;
  } catch (const NoAnswerError&) {
    return std::nullopt;
  }
}

RankQuestion random_rank_question(const Model& model, Generator& random) {
  RankQuestion question{{}, every_state(model, all_variables(model))};
  for (const VertexId v : random.some_of(all_variables(model), 1 + random.below(2) * 4)) {
    question.outcome.push_back({v, StateId(random.below(model.state_count(v)))});
  }
  if (random.chance(0.4)) question.shift = 6 * random.uniform() - 3;
  question.lowest = random.chance(0.5);
  if (random.chance(0.6)) question.conditions = random.conditions(model);
  if (random.chance(0.3)) question.conditions.given.clear();
  if (random.chance(0.2)) question.conditions.shifts = {{question.candidates[0], 0.7}};
  if (random.chance(0.2)) {
    const VertexId last(model.variable_count() - 1);
    question.conditions.policy = {{{}, {last}, std::vector<double>(model.state_count(last), 1)}};
  }
  return question;
}

/// Returns how many candidates had no number.
std::size_t expect_rank_matches_queries(const Recipe& recipe, std::size_t count) {
  std::size_t answered = 0;
  std::size_t unanswered = 0;
  for (std::size_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Engine engine(random.model(recipe));
    const RankQuestion question = random_rank_question(engine.model(), random);
    if (!by_one_query(engine, question, {})) {
      EXPECT_THROW(rank(engine, question), NoAnswerError);
      continue;
    }
    const Ranking ranking = rank(engine, question);
    double previous = -1e9;
    for (const auto& [candidate, expected, reason, sampled] : ranking.rows) {
      const std::optional<double> truth = by_one_query(engine, question, {candidate});
      EXPECT_EQ(expected.has_value(), truth.has_value()) << reason;
      EXPECT_EQ(expected.has_value(), reason.empty());
      ++(expected ? answered : unanswered);
      const double key = expected ? (question.lowest ? 1 : -1) * *expected : 1e9;
      EXPECT_GE(key, previous - 1e-11);
      previous = key;
      if (!expected || !truth) continue;
      EXPECT_NEAR(*expected, *truth, 1e-10 * *truth + 1e-300);
      EXPECT_EQ(*expected == 0, *truth == 0);
    }
  }
  EXPECT_GT(answered, count);
  return unanswered;
}

TEST(Rank, EqualsOneQueryForEachCandidate) { expect_rank_matches_queries({}, kRankedModels); }

TEST(Rank, EqualsQueriesWithZeros) {
  EXPECT_GT(expect_rank_matches_queries({.zeros = 0.15}, kRankedModels), 0);
  expect_rank_matches_queries({.extra_hyperedges = 0, .zeros = 0.3, .normalised = 0.7},
                              kRankedModels);
}

TEST(Rank, EqualsQueriesInNetworksWithZeros) {
  expect_rank_matches_queries(
      {.variables = 8, .largest_block = 1, .extra_hyperedges = 0, .zeros = 0.4, .normalised = 1},
      kRankedModels);
}

TEST(Rank, EqualsQueriesPastTheRangeOfDoubles) {
  expect_rank_matches_queries({.decades = 150}, kRankedModels / 3);
}

TEST(Rank, EqualsQueriesOnVectorisedTables) {
  expect_rank_matches_queries(
      {.variables = 12, .fewest_states = 3, .most_states = 4, .largest_block = 6, .zeros = 0.01},
      kRankedModels / 20);
}

TEST(Rank, EqualsQueriesWithNoisyMechanisms) {
  const VertexId a(0);
  const VertexId b(1);
  const VertexId c(2);
  const VertexId y(3);
  const std::vector<std::string> states{"0", "1"};
  const Noisy noisy{{1, 0, 0.3, 0.7, 1, 0, 0.6, 0.4, 0.9, 0.1}};
  const Engine engine(
      Model({{"a", states}, {"b", states}, {"c", states}, {"y", states}},
            {{{}, {a, b}, {3, 1, 1, 2}}, {{a, b}, {c}, {}, noisy}, {{b, c}, {y}, {}, noisy}}));
  for (const std::optional<double> shift : {std::optional<double>(), std::optional(0.8)}) {
    RankQuestion question{{{c, StateId(1)}, {y, StateId(1)}}, {}, shift};
    for (const Conditions& conditions : {Conditions(), Conditions{.given = {{y, StateId(0)}}},
                                         Conditions{.shifts = {{{c, StateId(1)}, -1}}}}) {
      question.conditions = conditions;
      for (const CandidateOutcome& row : rank(engine, question).rows) {
        EXPECT_NEAR(row.expected.value(), by_one_query(engine, question, {row.candidate}).value(),
                    1e-12);
      }
    }
  }
}

TEST(Rank, EqualsEnumeration) {
  const Model model = example2();
  const RankQuestion question{.outcome = {model.setting("c", "yes"), model.setting("e", "yes")},
                              .conditions = {.given = {model.setting("b", "no")}}};
  const Ranking ranking = rank(Engine(model), question);
  ASSERT_EQ(ranking.rows.size(), 8);
  for (const CandidateOutcome& row : ranking.rows) {
    const auto truth = Enumeration::of(model, {{row.candidate}, question.conditions.given}).value();
    long double sum = 0;
    for (const auto& [variable, state, value] : question.outcome)
      sum += truth.joint({&variable, 1})[state];
    EXPECT_NEAR(row.expected.value(), static_cast<double>(sum), 1e-13);
  }
}

TEST(Rank, GivesNoNumberWhereAnUnrelatedComponentVanishes) {
  const Model model = Builder()
                          .add({}, {"a"}, {1, 0})
                          .add({"a"}, {"b"}, {1, 1, 0, 0})
                          .add({}, {"y"}, {1, 3})
                          .model();
  const Ranking ranking = rank(Engine(model), {{model.setting("y", "1")}});
  ASSERT_EQ(ranking.rows.size(), 4);
  EXPECT_EQ(ranking.rows[0].candidate, model.setting("a", "0"));
  EXPECT_EQ(ranking.change(0), 0);
  EXPECT_EQ(ranking.rows[3].candidate, model.setting("a", "1"));
  EXPECT_FALSE(ranking.rows[3].expected);
  EXPECT_THAT(ranking.rows[3].reason, testing::HasSubstr("no distribution"));
}

TEST(Rank, TakesShiftsPastTheRangeOfDoubles) {
  const Engine engine(example2());
  RankQuestion question{{engine.model().setting("e", "yes")}, {engine.model().setting("c", "yes")}};
  question.shift = 5000;
  EXPECT_NEAR(rank(engine, question).rows[0].expected.value(), 0.701819, 1e-6);
  question.shift = NAN;
  EXPECT_THAT([&] { rank(engine, question); }, fails_with<InputError>("shift is nan"));
}

/// The best expectation of any set that adds `size` candidates from `first` on.
std::optional<double> best_by_queries(const Engine& engine, const RankQuestion& question,
                                      const std::vector<Setting>& set, std::size_t size) {
  if (size == 0) return by_one_query(engine, question, set);
  std::optional<double> best;
  for (const Setting& next : question.candidates) {
    if (!set.empty() && next.variable <= set.back().variable) continue;
    if (std::ranges::count(question.conditions.intervention, next.variable, &Setting::variable) > 0)
      continue;
    std::vector<Setting> larger = set;
    larger.push_back(next);
    const std::optional<double> found = best_by_queries(engine, question, larger, size - 1);
    if (found && (!best || (*found < *best) == question.lowest)) best = found;
  }
  return best;
}

TEST(BestSet, EqualsTheBestOfAllQueries) {
  std::size_t compared = 0;
  for (std::size_t seed = 0; seed < kRankedModels / 4; ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Engine engine(random.model({.largest_block = 2, .zeros = seed % 2 == 0 ? 0 : 0.15}));
    const RankQuestion question = random_rank_question(engine.model(), random);
    const std::size_t size = 1 + seed % 3;
    const std::optional<double> truth = best_by_queries(engine, question, {}, size);
    if (!truth || !by_one_query(engine, question, {})) continue;
    const BestSet set = best_set(engine, question, size);
    EXPECT_TRUE(set.is_exhaustive);
    EXPECT_EQ(set.members.size(), size);
    EXPECT_NEAR(set.expected, *truth, 1e-10);
    EXPECT_NEAR(by_one_query(engine, question, set.members).value(), *truth, 1e-10);
    ++compared;
  }
  EXPECT_GE(compared, kRankedModels / 12);
}

TEST(BestSet, SaysWhenItWasNotExhaustive) {
  // Either of c and d helps by itself; a and b help more, but only together.
  std::vector<double> table;
  for (unsigned i = 0; i < 16; ++i) {
    const double chance = (i >= 12 ? 0.6 : 0) + 0.1 * (i & 1U) + 0.05 * (i & 2U);
    table.insert(table.end(), {1 - chance, chance});
  }
  Builder builder;
  for (const char* name : {"a", "b", "c", "d"}) builder.add({}, {name}, {99, 1});
  const Model model = builder.add({"a", "b", "c", "d"}, {"y"}, table).model();
  const RankQuestion question{{model.setting("y", "1")}};
  const BestSet all = best_set(Engine(model), question, 2, 6);
  EXPECT_TRUE(all.is_exhaustive);
  EXPECT_EQ(describe(model, all.members), "a=1, b=1");
  const BestSet greedy = best_set(Engine(model), question, 2, 5);
  EXPECT_FALSE(greedy.is_exhaustive);
  EXPECT_EQ(greedy.rankings_needed, 6);
  EXPECT_EQ(describe(model, greedy.members), "c=1, d=1");
  EXPECT_THAT([&] { best_set(Engine(model), question, 5); }, fails_with<InputError>("1 to 4"));
}

TEST(BestSet, LeavesNoSingleSwapThatHelps) {
  for (std::size_t seed = 0; seed < kRankedModels / 6; ++seed) {
    Generator random(seed);
    const Engine engine(random.model({.variables = 7, .fewest_states = 2}));
    RankQuestion question = random_rank_question(engine.model(), random);
    question.conditions = {};
    question.lowest = false;
    const BestSet set = best_set(engine, question, 3, 0);
    for (std::size_t i = 0; i < set.members.size(); ++i) {
      std::vector<Setting> others = set.members;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      RankQuestion swap = question;
      swap.conditions = conditions_with(question, others);
      std::erase_if(swap.candidates, [&](const Setting& next) {
        return std::ranges::count(others, next.variable, &Setting::variable) > 0;
      });
      EXPECT_NEAR(rank(engine, swap).rows[0].expected.value(), set.expected, 1e-10) << seed;
    }
  }
}

}  // namespace
}  // namespace hyperdo::test
