#include "hyperdo/model/noisy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/infer/engine.hpp"
#include "infer/explanation_search.hpp"
#include "infer/noisy_evidence.hpp"
#include "infer/rows.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/noisy_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

constexpr Recipe kBelowNoisy{.variables = 3, .largest_block = 2, .extra_hyperedges = 1};

void expect_as_enumerated(std::span<const double> found, const std::vector<long double>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_NEAR(found[i], static_cast<double>(expected[i]), 1e-11 * found[i]);
  }
}

void expect_likeliest(const Model& model, const Explanation& found,
                      const std::vector<long double>& joint) {
  std::size_t index = 0;
  for (const auto& [variable, state, value] : found.settings) {
    index = index * model.state_count(variable) + state;
  }
  const auto best = static_cast<double>(std::ranges::max(joint));
  EXPECT_NEAR(static_cast<double>(joint[index]), best, 1e-11);
  EXPECT_NEAR(found.log_probability, std::log(best), 1e-10);
}

TEST(Noisy, FullTablesFollowTheDefinition) {
  Generator random(1);
  for (int trial = 0; trial < trials(60); ++trial) {
    const Model model = random_noisy_model(random, kBelowNoisy);
    const Model expected = by_definition(model);
    const Model found = tabulated(model);
    for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
      const auto table = expected.table(edge);
      expect_as_enumerated(found.table(edge), {table.begin(), table.end()});
    }
  }
}

TEST(Noisy, EveryQuestionAgreesWithTheFullTables) {
  Generator random(2);
  int answered = 0;
  for (int trial = 0; trial < trials(250); ++trial) {
    SCOPED_TRACE(trial);
    const Engine engine(random_noisy_model(random, kBelowNoisy));
    const Model& model = engine.model();
    const Conditions conditions = random.conditions(model);
    const std::vector<VertexId> all = all_variables(model);
    const auto truth = Enumeration::of(by_definition(model), conditions).value();
    if (truth.evidence() == 0) {
      EXPECT_THROW(engine.marginals(all, conditions), NoAnswerError);
      continue;
    }
    ++answered;
    const Marginals marginals = engine.marginals(all, conditions);
    EXPECT_NEAR(marginals.log_evidence.value(), static_cast<double>(std::log(truth.evidence())),
                1e-10);
    for (const VertexId v : all) expect_as_enumerated(marginals.of(v), truth.joint({&v, 1}));
    for (const auto& targets : {all, random.some_of(all, 3)}) {
      const auto joint = truth.joint(targets);
      expect_as_enumerated(engine.joint(targets, conditions).probabilities, joint);
      expect_likeliest(model, engine.most_probable(targets, conditions), joint);
      expect_likeliest(model, search_explanation(engine, targets, conditions, {}).value(), joint);
    }
  }
  EXPECT_GT(answered, trials(250) / 3);
}

TEST(Noisy, RowsShiftsAndPoliciesAgreeWithTheFullTables) {
  Generator random(3);
  for (int trial = 0; trial < trials(60); ++trial) {
    SCOPED_TRACE(trial);
    const Engine engine(random_noisy_model(random, kBelowNoisy));
    const Model& model = engine.model();
    const std::vector<VertexId> all = all_variables(model);
    Conditions conditions{.shifts = {{{all[random.below(all.size())], StateId(0)}, 1.5}}};
    if (random.chance(0.5)) {
      const VertexId governed = all[random.below(all.size())];
      conditions.policy = {{{}, {governed}, std::vector<double>(model.state_count(governed), 1)}};
    }
    EvidenceRows rows{random.some_of(all, 4), 12, {}};
    for (std::size_t cell = 0; cell < rows.row_count * rows.columns.size(); ++cell) {
      const std::size_t states = model.state_count(rows.columns[cell % rows.columns.size()]);
      rows.states.push_back(static_cast<std::int32_t>(random.below(states + 1)) - 1);
    }
    const QueryOptions options{.allows_impossible_rows = true};
    const RowMarginals expected =
        Engine(by_definition(model)).marginals_by_row(all, rows, conditions, options);
    for (const RowMarginals& found :
         {engine.marginals_by_row(all, rows, conditions, options),
          marginals_of_single_rows(engine, all, rows, conditions, options)}) {
      expect_as_enumerated(found.probabilities,
                           {expected.probabilities.begin(), expected.probabilities.end()});
      for (std::size_t row = 0; row < rows.row_count; ++row) {
        EXPECT_NEAR(std::exp(found.log_evidence[row]), std::exp(expected.log_evidence[row]), 1e-12);
      }
    }
  }
}

TEST(Noisy, TwoHundredUnobservedCausesKeepEveryDigit) {
  for (const auto& [prior, link] : {std::pair(0.01, 0.3), {1e-9, 1e-12}, {1e-100, 1e-150}}) {
    const Engine engine(noisy_or(200, prior, link, 0));
    const Conditions seen{.given = {engine.model().setting("y0", "1")}};
    const double on = -std::expm1(200 * std::log1p(-prior * link));
    const double on_if_cause = -std::expm1(199 * std::log1p(-prior * link) + std::log1p(-link));
    const Marginals found = engine.marginals(all_variables(engine.model()), seen);
    EXPECT_NEAR(found.log_evidence.value(), std::log(on), 1e-11);
    EXPECT_NEAR(found.of(77)[1], prior * on_if_cause / on, 1e-13);
  }
  const Engine engine(noisy_or(200, 1e-200, 1e-200, 0));
  const Marginals found = engine.marginals({}, {.given = {engine.model().setting("y0", "1")}});
  EXPECT_NEAR(found.log_evidence.value(), std::log(200) - 400 * std::log(10), 1e-10);
}

TEST(Noisy, CostIsLinearInTheCauses) {
  const auto operations = [](std::size_t causes) {
    const Engine engine(noisy_or(causes, 0.01, 0.3, 0.01));
    const Conditions seen{.given = {engine.model().setting("y0", "1")}};
    return engine.cost(Question::kMarginals, all_variables(engine.model()), seen).operations;
  };
  EXPECT_LT(operations(500), 12 * operations(50));
}

TEST(Noisy, ManyFindingsThatAreOffCostNoMoreThanTheirLinks) {
  const Engine engine(noisy_or(50, 0.1, 0.02, 0.01, 40));
  Conditions seen;
  EvidenceRows rows{{}, 2, std::vector<std::int32_t>(80)};
  for (VertexId effect(50); effect < 90; ++effect) {
    seen.given.push_back({rows.columns.emplace_back(effect), StateId(0)});
  }
  rows.states.back() = 1;
  const std::vector cause{VertexId(3)};
  const double present = 0.1 * std::pow(0.98, 40);
  EXPECT_NEAR(engine.marginals(cause, seen).of(0)[1], present / (present + 0.9), 1e-13);
  const RowMarginals by_row = engine.marginals_by_row(cause, rows);
  EXPECT_NEAR(by_row.of(0, 0)[1], present / (present + 0.9), 1e-13);
  EXPECT_GT(by_row.of(1, 0)[1], by_row.of(0, 0)[1]);
}

TEST(Noisy, ExplainsAnEffectOfManyCauses) {
  const Model alike = noisy_or(100, 0.01, 0.3, 0.001);
  std::vector<Potential> potentials = potentials_of(alike);
  potentials[41].table = {0.98, 0.02};
  const Engine engine(Model(variables_of(alike), potentials));
  const Explanation found =
      engine.most_probable(all_variables(alike), {.given = {alike.setting("y0", "1")}});
  ASSERT_EQ(found.settings.size(), 101);
  for (std::size_t i = 0; i < 100; ++i) EXPECT_EQ(found.settings[i].state == 1, i == 41);
  const double on = 1 - 0.999 * std::pow(0.997, 99) * 0.994;
  EXPECT_NEAR(found.log_probability, std::log(std::pow(0.99, 99) * 0.02 * (1 - 0.7 * 0.999) / on),
              1e-10);
}

TEST(Noisy, AuxiliaryVariablesCannotBeNamed) {
  const Engine engine(noisy_or(2, 0.5, 0.5, 0));
  const std::vector past{VertexId(3)};
  EXPECT_THAT([&] { engine.marginals(past); }, fails_with<InputError>("3 variables"));
  EXPECT_THAT(
      [&] {
        engine.marginals({}, {.given = {{past[0], StateId(0)}}});
      },
      fails_with<InputError>("3 variables"));
}

TEST(Noisy, LinksAreNeverReadAsATable) {
  const Model model = noisy_or(40, 0.5, 0.5, 0);
  EXPECT_THAT([&] { model.table(HyperedgeId(40)); }, fails_with<InputError>("noisy"));
  EXPECT_THAT([&] { tabulated(model); }, fails_with<LimitError>("'y0'", "40 causes"));
  std::vector<Potential> potentials = potentials_of(model);
  EXPECT_TRUE(potentials[40].table.empty());
  potentials.push_back({{}, {model.id("y0")}, {1, 2}});
  EXPECT_THAT([&] { Model(variables_of(model), potentials); },
              fails_with<InputError>("no other head"));
}

}  // namespace
}  // namespace hyperdo::test
