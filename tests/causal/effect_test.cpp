#include "hyperdo/causal/effect.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "hyperdo/causal/score.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"

namespace hyperdo::test {
namespace {

Outcome random_events(const Model& model, Generator& random) {
  Outcome outcome;
  for (const VertexId variable : random.some_of(all_variables(model), 1 + random.below(6))) {
    const StateId sure(random.below(model.state_count(variable)));
    for (StateId state; state < model.state_count(variable); ++state) {
      if (state == sure || random.chance(0.2)) outcome.push_back({variable, state});
    }
  }
  return outcome;
}

std::vector<long double> enumerated_score(const Model& model, const Enumeration& truth,
                                          const Outcome& outcome) {
  const std::vector<VertexId> variables = outcome_variables(outcome);
  const std::vector<long double> joint = truth.joint(variables);
  std::vector<long double> chances(variables.size() + 1);
  for (std::size_t cell = 0; cell < joint.size(); ++cell) {
    std::size_t count = 0;
    for (std::size_t i = variables.size(), rest = cell; i-- > 0;
         rest /= model.state_count(variables[i])) {
      count += std::ranges::count(
          outcome, Setting{variables[i], StateId(rest % model.state_count(variables[i]))});
    }
    chances[count] += joint[cell];
  }
  return chances;
}

TEST(Score, EqualsEnumerationInEveryEntry) {
  Generator random(3);
  int answered = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Model model =
        random.model({.zeros = trial % 3 == 0 ? 0.1 : 0, .decades = trial % 5 == 0 ? 150.0 : 1});
    Conditions conditions = random.conditions(model);
    const Outcome outcome = random_events(model, random);
    if (trial % 4 == 0) conditions.shifts = {{outcome[0], 2}};
    const Engine engine(model);
    std::vector<double> found;
    try {
      found = score_distribution(engine, outcome, conditions);
    } catch (const Error&) {
      EXPECT_THROW(engine.marginals({}, conditions), Error);
      continue;
    }
    ++answered;
    const auto truth = Enumeration::of(intervened_model(model, conditions), conditions).value();
    const std::vector<long double> expected = enumerated_score(model, truth, outcome);
    ASSERT_EQ(found.size(), expected.size());
    double mean = 0;
    for (std::size_t k = 0; k < found.size(); ++k) {
      ASSERT_NEAR(found[k], static_cast<double>(expected[k]), 1e-11 * found[k] + 1e-320) << trial;
      ASSERT_EQ(found[k] == 0, expected[k] == 0) << trial;
      mean += static_cast<double>(k) * found[k];
    }
    EXPECT_NEAR(expectation(engine, outcome, conditions).mean, mean, 1e-11);
  }
  EXPECT_GT(answered, 150);
}

TEST(Score, AHundredSymptomsHaveExactTails) {
  constexpr int kSymptoms = 100;
  Builder builder;
  const auto name = [](int i) { return "s" + std::to_string(i % kSymptoms); };
  for (int i = 0; i < kSymptoms; ++i) {
    builder.add({"cause"}, {name(i)}, {1, 0.01, 1, 0.02});
    for (const int step : {1, 3}) builder.add({}, {name(i), name(i + step)}, {1, 1, 1, 1.5});
  }
  const Model model = builder.model();
  const Engine engine(model);
  Outcome outcome = settings_named(model, "all", "1");
  std::erase(outcome, model.setting("cause", "1"));
  const std::vector<double> chances = score_distribution(engine, outcome);
  ASSERT_EQ(chances.size(), kSymptoms + 1);
  const double log_all = engine.marginals({}, {.given = outcome}).log_evidence.value_or(0);
  EXPECT_LT(log_all, -300);
  EXPECT_NEAR(std::log(chances.back()), log_all, 1e-10);
}

TEST(Score, IsRefusedPastTheMemoryLimit) {
  Builder builder;
  for (int i = 0; i < 14; ++i) {
    for (int j = 0; j < i; ++j)
      builder.add({}, {std::to_string(i), std::to_string(j)}, {1, 1, 1, 2});
  }
  const Engine engine(builder.model());
  const Outcome outcome = settings_named(engine.model(), "all", "1");
  const double one_query = engine.cost(Question::kMarginals, outcome_variables(outcome)).bytes;
  EXPECT_THAT([&] { score_distribution(engine, outcome, {}, {.memory_limit = one_query}); },
              fails_with<LimitError>("score's distribution needs"));
}

TEST(Effect, SeeingIsNotDoing) {
  const Model model = Builder()
                          .add({}, {"z"}, {1, 1})
                          .add({"z"}, {"x"}, {8, 2, 2, 8})
                          .add({"x", "z"}, {"y"}, {9, 1, 5, 5, 7, 3, 1, 9})
                          .model();
  const Engine engine(model);
  Experiment experiment{{model.setting("y", "1")}};
  add_treatment(experiment, model, model.id("x"));
  const auto near = [](const std::vector<double>& numbers) {
    return testing::Pointwise(testing::DoubleNear(1e-14), numbers);
  };
  EXPECT_THAT(effect(engine, experiment).numbers(), near({0.6, 0.3, 0.3, 2, 3.5}));
  EXPECT_NEAR(association(engine, experiment).value_or(Contrast()).difference, 0.78 - 0.18, 1e-14);
  experiment.given = {model.setting("z", "1")};
  EXPECT_THAT(effect(engine, experiment).numbers(), near({0.9, 0.5, 0.4, 1.8, 9}));
  experiment.baseline = {.shifts = {{model.setting("x", "0"), 1}}};
  EXPECT_FALSE(association(engine, experiment));
}

TEST(Effect, AnOddsRatioNearCertaintyKeepsItsDigits) {
  const Model model = Builder().add({"x"}, {"y"}, {1e-30, 1, 1e-32, 1}).model();
  Experiment experiment{{model.setting("y", "1")}};
  add_treatment(experiment, model, model.id("x"));
  EXPECT_NEAR(effect(Engine(model), experiment).odds_ratio, 100, 1e-10);
}

TEST(Outcome, IsNamedCompactlyAndChecked) {
  const Model model = example2();
  EXPECT_EQ(settings_named(model, "all", "yes").size(), 5);
  EXPECT_EQ(describe_outcome(model, settings_named(model, "e, c", "no")), "E[count of e=no, c=no]");
  EXPECT_THAT([&] { settings_named(model, "all", "1"); },
              fails_with<InputError>("no variable has"));
  EXPECT_THAT([&] { check_outcome(model, settings_named(model, "a,a", "no")); },
              fails_with<InputError>("a=no twice"));
}

}  // namespace
}  // namespace hyperdo::test
