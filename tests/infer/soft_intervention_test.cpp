#include "hyperdo/model/soft_intervention.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "hyperdo/infer/engine.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"

namespace hyperdo::test {
namespace {

/// Checks every kind of question against `expected`, a joint over all variables.
void expect_all_questions(const Engine& engine, const Conditions& conditions,
                          const std::vector<double>& expected) {
  const std::vector<VertexId> all = all_variables(engine.model());
  ASSERT_THAT(engine.joint(all, conditions).probabilities,
              testing::Pointwise(testing::DoubleNear(1e-12), expected));
  EXPECT_NEAR(std::exp(engine.most_probable(all, conditions).log_probability),
              std::ranges::max(expected), 1e-12);
  std::vector<double> last(engine.model().state_count(all.back()));
  for (std::size_t i = 0; i < expected.size(); ++i) last[i % last.size()] += expected[i];
  const std::span target(&all.back(), 1);
  EXPECT_THAT(engine.marginals(target, conditions).probabilities,
              testing::Pointwise(testing::DoubleNear(1e-12), last));
  EXPECT_THAT(engine.marginals_by_row(target, {{}, 1, {}}, conditions).probabilities,
              testing::Pointwise(testing::DoubleNear(1e-12), last));
}

TEST(Shift, IsAPotentialInTheVariablesComponent) {
  Generator random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Model model = random.model({.variables = 5, .fewest_states = 2});
    const std::vector<VertexId> picked = random.some_of(all_variables(model), 3);
    Conditions conditions{.given = {{picked[1], StateId(0)}}};
    if (trial % 2 == 0) conditions.intervention = {{picked[2], StateId(1)}};
    const double amount = 6 * random.uniform() - 3;
    std::vector<Potential> potentials = potentials_of(model);
    potentials.push_back({{}, {picked[0]}, std::vector<double>(model.state_count(picked[0]), 1)});
    potentials.back().table[1] = std::exp(amount);
    const auto truth = Enumeration::of({variables_of(model), potentials}, conditions);
    const auto expected = truth.value().joint(all_variables(model));
    conditions.shifts = {{{picked[0], StateId(1)}, amount}};
    expect_all_questions(Engine(model), conditions, {expected.begin(), expected.end()});
  }
}

TEST(Policy, IsAMixtureOfSettings) {
  Generator random(2);
  int answered = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Model model = random.model({.variables = 5, .fewest_states = 2, .most_states = 2});
    const std::vector<VertexId> picked = random.some_of(all_variables(model), 2);
    const double low = random.uniform();
    const double high = random.uniform();
    const Conditions conditions{
        .policy = {{{picked[0]}, {picked[1]}, {low, 1 - low, high, 1 - high}}}};
    std::vector<double> expected(32);
    for (StateId state; state < 2; ++state) {
      const auto under = Enumeration::of(model, {{{picked[1], state}}}).value();
      const auto joint = under.joint(all_variables(model));
      for (std::size_t i = 0; i < joint.size(); ++i) {
        const std::size_t read = (i >> (4 - picked[0])) & 1U;
        expected[i] += static_cast<double>(joint[i]) * conditions.policy[0].table[2 * read + state];
      }
    }
    try {
      expect_all_questions(Engine(model), conditions, expected);
      ++answered;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("cycle"));
    }
  }
  EXPECT_GT(answered, 15);
}

TEST(Policy, ACycleIsSpeltOutUnlessASettingCutsIt) {
  const Model model = example2();
  const Engine engine(model);
  const std::vector targets{model.id("c")};
  Conditions conditions{.policy = {{{model.id("e")}, {model.id("c")}, {1, 0, 0, 1}}}};
  EXPECT_THAT([&] { engine.marginals(targets, conditions); },
              fails_with<InputError>("policy for c", "e -> c", "c -> d"));
  EXPECT_THAT([&] { engine.cost(Question::kJoint, targets, conditions); },
              fails_with<InputError>("cycle"));
  conditions.intervention = {model.setting("d", "yes")};
  EXPECT_NEAR(engine.marginals(targets, conditions).of(0)[1],
              engine.marginals(std::vector{model.id("e")}, {conditions.intervention}).of(0)[1],
              1e-14);
  conditions.intervention = {model.setting("c", "no")};
  EXPECT_EQ(engine.marginals(targets, conditions).of(0)[0], 1);
}

TEST(Shift, AnExtremeOneRulesNothingOut) {
  const Model model = Builder().add({}, {"a"}, {1, 1}).add({"a"}, {"b"}, {1, 0, 1, 1}).model();
  const Engine engine(model);
  const std::vector targets{model.id("b")};
  for (const double amount : {800.0, 5000.0, kLargestShift}) {
    Conditions conditions{.shifts = {{model.setting("b", "1"), amount}}};
    EXPECT_NEAR(engine.marginals(targets, conditions).of(0)[1], 0.5, 1e-12);
    conditions.given = {model.setting("a", "1"), model.setting("b", "0")};
    EXPECT_NEAR(engine.marginals({}, conditions).log_evidence.value_or(0), std::log(0.5) - amount,
                1e-8);
  }
  for (const double amount : {-2 * kLargestShift, std::nan("")}) {
    const Conditions conditions{.shifts = {{model.setting("b", "1"), amount}}};
    EXPECT_THAT([&] { engine.marginals(targets, conditions); },
                fails_with<InputError>("shift of b=1", "with do"));
  }
}

TEST(Shift, EachAmountGetsItsOwnAnswerFromOneEngine) {
  const Model model = Builder().add({}, {"a"}, {1, 1}).model();
  const Engine engine(model);
  for (const double amount : {1.0, 2.0, 1.0, -3.0, 0.0, 2.0}) {
    const Conditions conditions{.shifts = {{model.setting("a", "1"), amount}}};
    EXPECT_NEAR(engine.marginals(all_variables(model), conditions).of(0)[1],
                1 / (1 + std::exp(-amount)), 1e-15);
  }
}

}  // namespace
}  // namespace hyperdo::test
