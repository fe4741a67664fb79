#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "causal/candidates.hpp"
#include "hyperdo/causal/effect.hpp"
#include "hyperdo/causal/ranking.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "support/errors.hpp"
#include "support/gaussian_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

RankQuestion random_measured_question(Generator& generator, const Model& model) {
  RankQuestion question{.outcome = {},
                        .lowest = generator.chance(0.5),
                        .conditions = gaussian_conditions(generator, model, 2)};
  const std::vector<VertexId> measured = measurements_among(model, all_variables(model));
  for (const VertexId v : generator.some_of(measured, 1 + generator.below(3)))
    question.outcome.push_back({v, {}});
  if (question.outcome.empty()) question.outcome = {{measured[0], {}}};
  if (measured.size() < model.variable_count() && generator.chance(0.2))
    question.outcome = {{VertexId(0), StateId(1)}};
  if (generator.chance(0.4)) question.shift = 4 * generator.uniform() - 2;
  if (generator.chance(0.5)) question.candidates = every_state(model, all_variables(model));
  return question;
}

/// x is normal with the mean 10 and the variance 4, and y = -30 - 2x + 3z + noise.
Model two_causes() {
  const VertexId x(0);
  const VertexId z(1);
  return {{{"x", {}, true}, {"z", {}, true}, {"y", {}, true}},
          {linear_mechanism(x, {}, {}, std::array{10.0}, 4),
           linear_mechanism(z, {}, {}, std::array{0.0}, 1),
           linear_mechanism(VertexId(2), {x, z}, std::array{-2.0, 3.0}, std::array{-30.0}, 1)}};
}

TEST(GaussianRanking, AgreesWithOneQueryForEachCandidate) {
  Generator generator(11);
  int compared = 0;
  for (int trial = 0; trial < trials(200); ++trial) {
    const Model model = gaussian_model(
        generator, {.categories = generator.below(4), .exact = trial % 3 == 0 ? 0.3 : 0});
    const RankQuestion question = random_measured_question(generator, model);
    if (!DenseGaussian::of(model, question.conditions)) continue;
    const Engine engine(model);
    const Ranking ranking = rank(engine, question);
    double last = -HUGE_VAL;
    for (const CandidateOutcome& row : ranking.rows) {
      const CandidateOutcome plain = queried_outcome(engine, question, row.candidate, {});
      ASSERT_EQ(row.expected.has_value(), plain.expected.has_value()) << trial << plain.reason;
      if (!row.expected) continue;
      EXPECT_NEAR(*row.expected, *plain.expected, 1e-9 * (1 + std::abs(*plain.expected))) << trial;
      const double key = question.lowest ? *row.expected : -*row.expected;
      EXPECT_GE(key, last - 1e-9);
      last = key;
      ++compared;
    }
  }
  EXPECT_GT(compared, trials(1000));
}

TEST(GaussianRanking, NeedsNoQueriesWithoutMeasuredEvidence) {
  Generator generator(12);
  const Model model = gaussian_model(generator, {.measurements = 30, .categories = 3});
  RankQuestion question{.outcome = {{VertexId(7), {}}, {VertexId(20), {}}}};
  question = with_checked_candidates(Engine(model), question, {});
  for (const auto& row : gaussian_outcomes(model, question, 0, {})) EXPECT_TRUE(row);
}

TEST(GaussianRanking, TriesOneStandardDeviationEachWay) {
  const Engine engine(two_causes());
  const RankQuestion question{.outcome = measurements_named(engine.model(), "y")};
  const Ranking ranking = rank(engine, question);
  EXPECT_NEAR(ranking.baseline, -50, 1e-12);
  const std::array values{8.0, 1.0, -1.0, 12.0};
  const std::array changes{4.0, 3.0, -3.0, -4.0};
  ASSERT_EQ(ranking.rows.size(), 4);
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(ranking.rows[i].candidate.value, values[i], 1e-12);
    EXPECT_NEAR(ranking.change(i).value_or(0), changes[i], 1e-12);
  }
  EXPECT_NEAR(best_set(engine, question, 2).expected, -43, 1e-12);
}

TEST(GaussianEffect, AgreesWithDenseAlgebra) {
  Generator generator(13);
  for (int trial = 0; trial < trials(100); ++trial) {
    const Model model = gaussian_model(generator);
    Experiment experiment{{{VertexId(3), {}}, {VertexId(6), {}}},
                          gaussian_conditions(generator, model, 0)};
    experiment.given = {{VertexId(9), {}, generator.uniform()}};
    const auto arms = experiment.arms();
    const auto treated = DenseGaussian::of(model, arms[0]);
    const auto baseline = DenseGaussian::of(model, arms[1]);
    if (!treated || !baseline) continue;
    const auto sum = [](const DenseGaussian& arm) {
      return arm.mean(VertexId(3)) + arm.mean(VertexId(6));
    };
    const Contrast found = effect(Engine(model), experiment);
    EXPECT_NEAR(found.difference, sum(*treated) - sum(*baseline), 1e-9);
    EXPECT_TRUE(std::isnan(found.ratio) && std::isnan(found.odds_ratio));
  }
}

TEST(GaussianEffect, IsPerUnitFromTheMean) {
  const Model model = two_causes();
  Experiment experiment{measurements_named(model, "y, z")};
  add_treatment(experiment, model, model.id("x"));
  EXPECT_EQ(describe(model, experiment.baseline.intervention), "x=10");
  EXPECT_NEAR(effect(Engine(model), experiment).difference, -2, 1e-12);
  EXPECT_EQ(describe_outcome(model, experiment.outcome), "E[y + z]");
  EXPECT_THAT([&] { check_outcome(model, {model.setting("y", "2")}); },
              fails_with<InputError>("name it alone"));
}

}  // namespace
}  // namespace hyperdo::test
