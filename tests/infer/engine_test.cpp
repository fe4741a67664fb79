#include "hyperdo/infer/engine.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <set>
#include <thread>

#include "hyperdo/core/parallel.hpp"
#include "infer/plan.hpp"
#include "infer/search.hpp"
#include "support/builder.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"

namespace hyperdo {
namespace {

using test::Builder;
using test::fails_with;
using Values = std::vector<std::pair<std::string, int>>;

std::vector<Setting> settings(const Model& model, const Values& values) {
  std::vector<Setting> found;
  for (const auto& [name, state] : values) found.push_back({model.id(name), StateId(state)});
  return found;
}

/// P(target = 1 | do(set), seen).
double chance(const Model& model, const std::string& target, const Values& set = {},
              const Values& seen = {}) {
  const std::vector targets{model.id(target)};
  return Engine(model).marginals(targets, {settings(model, set), settings(model, seen)}).of(0)[1];
}

std::vector<double> noise(std::size_t count, std::uint64_t seed = 0) {
  test::Generator random(seed);
  std::vector<double> table(count);
  for (double& entry : table) entry = 0.1 + random.uniform();
  return table;
}

Model confounded() {
  return Builder()
      .add({}, {"Z"}, {.5, .5})
      .add({"Z"}, {"X"}, {.8, .2, .2, .8})
      .add({"X", "Z"}, {"Y"}, {.9, .1, .5, .5, .7, .3, .1, .9})
      .add({"X", "Y"}, {"D"}, {.9, .1, .6, .4, .8, .2, .2, .8})
      .model();
}

Model grid(int side, double disagreement = 1) {
  Builder builder;
  const auto at = [](int row, int column) { return fmt::format("{},{}", row, column); };
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j + 1 < side; ++j) {
      builder.add({}, {at(i, j), at(i, j + 1)}, {2, disagreement, 1, 3});
      builder.add({}, {at(j, i), at(j + 1, i)}, {3, 1, 1, 2});
    }
  }
  return builder.model();
}

TEST(Pitfalls, EvidenceSurvivesAnIntervention) {
  EXPECT_NEAR(chance(confounded(), "Y", {{"X", 1}}, {{"D", 1}}), 6.0 / 7, 1e-15);
  EXPECT_NEAR(chance(confounded(), "Y", {{"X", 1}, {"Z", 0}}), 0.3, 1e-15);
  EXPECT_NEAR(chance(confounded(), "Y", {{"Z", 1}}), 0.82, 1e-15);
}

TEST(Pitfalls, AnIntervenedVariableIsAPointMass) {
  EXPECT_EQ(chance(confounded(), "X", {{"X", 1}}), 1);
  EXPECT_THAT(
      [] {
        chance(confounded(), "X", {{"X", 1}}, {{"X", 0}});
      },
      fails_with<NoAnswerError>("impossible evidence", "X=0", "do(X=1)"));
}

TEST(Pitfalls, SettingAColliderTellsNothingOfItsCauses) {
  EXPECT_EQ(chance(Builder().add({"A", "B"}, {"C"}, noise(8)).model(), "A", {{"C", 0}}), 0.5);
}

TEST(Pitfalls, ImpossibleEvidenceFailsWhateverTheTarget) {
  const Model model = Builder().add({"A"}, {"B"}, {1, 0, 0, 1}).add({"B"}, {"C"}, noise(4)).model();
  for (const char* target : {"A", "B", "C"}) {
    EXPECT_THAT(
        [&] {
          chance(model, target, {}, {{"A", 0}, {"B", 1}});
        },
        fails_with<NoAnswerError>("impossible evidence", "A=0, B=1"));
  }
}

TEST(Pitfalls, AnyNumberOfObservedChildren) {
  for (const int count : {400, 20'000}) {
    Builder builder;
    builder.add({}, {"C"}, {.3, .7});
    Conditions seen;
    for (int i = 0; i < count; ++i) {
      const double first = i < count / 2 ? .1 : .2;
      builder.add({"C"}, {std::to_string(i)}, {1 - first, first, .7 + first, .3 - first});
      seen.given.push_back({VertexId(i + 1), StateId(1)});
    }
    const Marginals answer = Engine(builder.model()).marginals(std::vector{VertexId(0)}, seen);
    EXPECT_NEAR(answer.of(0)[1], 0.7, 1e-11);
    EXPECT_NEAR(answer.log_evidence.value_or(0) / std::numbers::ln10 / count, -339.794 / 400, 1e-7);
  }
}

TEST(Pitfalls, AVanishingNormaliserFailsWhateverTheTarget) {
  const Model model = Builder().add({"a"}, {"b"}, {1, 1, 0, 0}).add({}, {"c"}, {1, 1}).model();
  for (const char* target : {"a", "b", "c"}) {
    EXPECT_THAT(
        [&] {
          chance(model, target, {}, {{"a", 0}});
        },
        fails_with<NoAnswerError>("no distribution", "{b}", "a=1"));
  }
  EXPECT_EQ(chance(model, "b", {{"a", 0}}), 0.5);
  EXPECT_EQ(chance(model, "a", {{"b", 0}}), 0.5);
}

TEST(Pitfalls, AVanishingNormaliserIsFoundHoweverUnlikelyItsParents) {
  const Model model = Builder()
                          .add({}, {"a"}, {1, 1e-300})
                          .add({"a"}, {"b"}, {1, 0, 1, 1e-300})
                          .add({"b"}, {"c"}, {1, 1, 0, 0})
                          .model();
  EXPECT_THAT([&] { chance(model, "a"); }, fails_with<NoAnswerError>("{c}", "b=1"));
}

TEST(Pitfalls, TheMostProbableExplanationIsNotTheMarginalModes) {
  const Model barren =
      Builder().add({}, {"a"}, {.55, .45}).add({"a"}, {"b"}, {.5, .5, 1, 0}).model();
  EXPECT_EQ(Engine(barren).most_probable(all_variables(barren)).settings,
            settings(barren, {{"a", 1}, {"b", 0}}));
  const Model joint = Builder().add({}, {"a", "b"}, {.4, 0, .3, .3}).model();
  EXPECT_EQ(Engine(joint).most_probable(all_variables(joint)).settings,
            settings(joint, {{"a", 0}, {"b", 0}}));
}

TEST(Pitfalls, ALargeGridIsRefusedWithItsSize) {
  const Engine engine(grid(40));
  const auto all = all_variables(engine.model());
  EXPECT_GT(engine.cost(Question::kMarginals, all).bytes, 1e12);
  EXPECT_THAT([&] { engine.marginals(all); },
              fails_with<LimitError>("needs", "B of memory", "fewer variables"));
}

TEST(Pitfalls, LikelihoodEvidence) {
  const Engine engine(Builder().add({}, {"A"}, {.8, .2}).model());
  const std::vector a{VertexId(0)};
  EXPECT_NEAR(engine.marginals(a, {.likelihoods = {{a[0], {.4, .6}}}}).of(0)[1], 3.0 / 11, 1e-15);
  EXPECT_THAT(
      [&] {
        engine.marginals(a, {.likelihoods = {{a[0], {1}}}});
      },
      fails_with<InputError>("'A'", "1 weights"));
  EXPECT_THAT(
      [&] {
        engine.marginals(a, {.likelihoods = {{a[0], {1, -1}}}});
      },
      fails_with<InputError>("'A'", "-1"));
}

TEST(Engine, NamesBadArguments) {
  const Engine engine(confounded());
  const VertexId z(0);
  EXPECT_THAT([&] { engine.marginals(std::vector{z, z}); }, fails_with<InputError>("'Z'", "twice"));
  EXPECT_THROW(engine.joint(std::vector{VertexId(9)}), InputError);
  EXPECT_THROW(engine.marginals({}, {.given = {{z, StateId(2)}}}), InputError);
  EXPECT_THROW(engine.marginals({}, {}, {.memory_limit = NAN}), InputError);
  EXPECT_THAT([&] { engine.log_partition(); }, fails_with<InputError>("Markov network", "Z => X"));
  EXPECT_THAT(
      [&] {
        engine.marginals_by_row({}, {{z}, 2, {0, 2}});
      },
      fails_with<InputError>("row 2"));
  EXPECT_THAT(
      [&] {
        engine.marginals_by_row({}, {{z}, 3, {1, 0, 0}}, {{{z, StateId(1)}}});
      },
      fails_with<NoAnswerError>("row 2: impossible evidence"));
}

TEST(Engine, TheMemoryLimitIsThePlansCost) {
  const Engine engine(grid(8));
  const auto all = all_variables(engine.model());
  const double bytes = engine.cost(Question::kMarginals, all).bytes;
  EXPECT_NO_THROW(engine.marginals(all, {}, {.memory_limit = bytes}));
  EXPECT_THROW(engine.marginals(all, {}, {.memory_limit = bytes - 1}), LimitError);
  EXPECT_THROW(engine.joint(all), LimitError);
}

TEST(Engine, APlanPastTheLimitHoldsNothingAndIsRemadeForAHigherOne) {
  const Engine engine(grid(8));
  const auto all = all_variables(engine.model());
  EXPECT_FALSE(make_plan(engine.model(), {.targets = all}, {.memory_limit = 1})->fits(1e9));
  EXPECT_THROW(engine.marginals(all, {}, {.memory_limit = 1}), LimitError);
  EXPECT_EQ(engine.marginals(all).probabilities, Engine(grid(8)).marginals(all).probabilities);
}

/// A line of variables y, each with a parent x. No two neighbours are both 1.
Model labelled_line(int length, const std::vector<double>& given_parent) {
  Builder builder;
  for (int i = 0; i < length; ++i) {
    const std::string y = fmt::format("y{}", i);
    builder.add({fmt::format("x{}", i)}, {y}, given_parent);
    if (i > 0) builder.add({}, {fmt::format("y{}", i - 1), y}, {1, 1, 1, 0});
  }
  return builder.model();
}

TEST(Engine, AnswersOnAComponentWithZerosAndManyObservedParents) {
  constexpr int kLength = 200;
  Values seen;
  for (int i = 0; i < kLength; ++i) seen.emplace_back(fmt::format("x{}", i), 0);
  const Model model = labelled_line(kLength, {1, 1, 1, 0});
  // The settings of a line are counted by Fibonacci numbers.
  const double expected = 2 - std::numbers::phi;
  EXPECT_NEAR(chance(model, "y0", {}, seen), expected, 1e-14);
  EXPECT_NEAR(chance(model, "y9", {{"y8", 0}}, seen), expected, 1e-14);
}

TEST(Engine, FindsAVanishingNormaliserAmongManyParents) {
  EXPECT_THAT(
      [] {
        chance(labelled_line(14, {1, 1, 0, 1}), "x0");
      },
      fails_with<NoAnswerError>("no distribution", "y0"));
  const Model model = labelled_line(14, {1, 1, 1, 0});
  EXPECT_EQ(chance(model, "x0"), 0.5);
  EXPECT_EQ(chance(model, "y0", {{"y1", 1}}), 0);
}

TEST(Engine, TheJointOfAHubWithManyObservedChildren) {
  constexpr int kChildren = 20'000;
  Builder builder;
  builder.add({}, {"hub"}, {.3, .7});
  Conditions seen;
  for (int i = 0; i < kChildren; ++i) {
    builder.add({"hub"}, {std::to_string(i)}, {.25, .75, .75, .25});
    seen.given.push_back({VertexId(i + 1), StateId(i % 2)});
  }
  const Joint answer = Engine(builder.model()).joint(std::vector{VertexId(0)}, seen);
  EXPECT_NEAR(answer.probabilities[1], 0.7, 1e-11);
}

TEST(Engine, AnswersWhenEvidenceCutsAnIntractableComponentApart) {
  for (const double disagreement : {1, 0}) {
    const Model model = grid(40, disagreement);
    Conditions seen;
    for (VertexId v(1); v < model.variable_count(); ++v) seen.given.push_back({v, StateId(1)});
    const Marginals answer = Engine(model).marginals(std::vector{VertexId(0)}, seen);
    EXPECT_NEAR(answer.of(0)[1], 6 / (6 + disagreement), 1e-15);
    EXPECT_FALSE(answer.log_evidence);
  }
}

TEST(Engine, Figure1NeedsCubicMemory) {
  constexpr std::size_t kStates = 100;
  Builder builder;
  for (const char* name : {"a", "b", "c", "d", "e"}) builder.variable(name, kStates);
  builder.add({"a", "b"}, {"c"}, noise(1'000'000)).add({"a", "b"}, {"d"}, noise(1'000'000));
  builder.add({}, {"c", "d"}, noise(10'000)).add({"d"}, {"e"}, noise(10'000));
  const Model model = builder.model();
  const Cost cost = Engine(model).cost(Question::kMarginals, all_variables(model),
                                       {.given = settings(model, {{"e", 3}})});
  EXPECT_LE(cost.largest_table, 1e6);
  EXPECT_LT(cost.bytes, 100e6);
}

TEST(Engine, ALongChainFollowsItsClosedForm) {
  constexpr int kLength = 20'000;
  constexpr double kFlip = 0x1p-14;
  Builder builder;
  for (int i = 1; i < kLength; ++i) {
    builder.add({std::to_string(i - 1)}, {std::to_string(i)}, {1 - kFlip, kFlip, kFlip, 1 - kFlip});
  }
  const Model model = builder.model();
  const Marginals answer = Engine(model).marginals(
      all_variables(model), {.given = {{VertexId(kLength - 1), StateId(1)}}});
  for (int i = 0; i < kLength; i += 997) {
    EXPECT_NEAR(answer.of(i)[1], (1 + std::pow(1 - 2 * kFlip, kLength - 1 - i)) / 2, 1e-12);
  }
}

/// Each pair of roots has a child, so one tree for all marginals would hold all the roots at once.
TEST(Engine, ServesChildlessVariablesFromSeparateTrees) {
  constexpr int kRoots = 9;
  Builder builder;
  for (int i = 0; i < kRoots; ++i) builder.variable(std::to_string(i), 8);
  for (int i = 0; i < kRoots; ++i) {
    for (int j = 0; j < i; ++j) {
      builder.add({std::to_string(i), std::to_string(j)}, {fmt::format("{},{}", i, j)},
                  noise(128, i * kRoots + j));
    }
  }
  const Engine engine(builder.model());
  const auto all = all_variables(engine.model());
  const Conditions seen{.given = settings(engine.model(), {{"1,0", 1}, {"5,1", 0}})};
  EXPECT_LT(engine.cost(Question::kMarginals, all, seen).operations, 1e6);
  const Marginals together = engine.marginals(all, seen);
  for (const VertexId v : all) {
    const Joint alone = engine.joint({&v, 1}, seen);
    EXPECT_NEAR(together.of(v)[1], alone.probabilities[1], 1e-14);
    EXPECT_NEAR(together.log_evidence.value_or(1), alone.log_evidence.value_or(2), 1e-14);
  }
}

TEST(Engine, GivesTheSameBitsOnAnyThreads) {
  const Model model = grid(15);
  const auto all = all_variables(model);
  set_threads(1);
  const std::vector<double> expected = Engine(model).marginals(all).probabilities;
  set_threads(0);
  const Engine shared(model);
  std::vector<std::jthread> askers(3);
  for (std::jthread& asker : askers) {
    asker = std::jthread([&] {
      for (int i = 0; i < 2; ++i) EXPECT_EQ(shared.marginals(all).probabilities, expected);
    });
  }
}

TEST(Engine, StopsWithinOneOrderingOfAHopelessNetwork) {
  struct Stop {};
  constexpr std::uint32_t kCount = 30'000;
  test::Generator random(0);
  Network network{std::vector<std::uint32_t>(kCount, 2), std::vector<bool>(kCount), {}};
  for (std::uint32_t child = 1; child < kCount; ++child) {
    std::set<std::uint32_t> family{child};
    for (int i = 0; i < 3; ++i) family.insert(static_cast<std::uint32_t>(random.uniform() * child));
    network.scopes.push_back(std::vector(family.begin(), family.end()));
  }
  const Progress stop = [](std::string_view, double) { throw Stop(); };
  Reporter reporter(stop, "planning");
  EXPECT_THROW(quick_ordering(network, reporter), Stop);
}

TEST(Engine, StopsWhenProgressThrows) {
  struct Stop {};
  const Engine engine(grid(24));
  const QueryOptions options{.memory_limit = 1e12,
                             .progress = [](std::string_view, double) { throw Stop(); }};
  EXPECT_THROW(engine.marginals(all_variables(engine.model()), {}, options), Stop);
}

}  // namespace
}  // namespace hyperdo
