// Sampling against brute force, by each route that it can take.

#include "hyperdo/infer/sample.hpp"

#include <fmt/core.h>

#include <cmath>

#include "hyperdo/core/parallel.hpp"
#include "hyperdo/infer/feedback.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"
#include "support/simd.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

/// With no memory to eliminate in, every component of several variables goes to Gibbs sampling.
SampleOptions by_gibbs(double precision = 0.01) { return {.precision = precision, .query = {1}}; }

struct Calibration {
  void add(const Sampled<Marginals>& found, const test::Enumeration& truth) {
    ++answers;
    by_chains += found.sampling.summary.is_exact() ? 0 : 1;
    for (std::size_t i = 0; i < found.answer.targets.size(); ++i) {
      const std::vector<long double> expected = truth.joint({&found.answer.targets[i], 1});
      for (std::size_t k = 0; k < expected.size(); ++k) {
        const SampledMean& mean = found.sampling.means[found.answer.starts[i] + k];
        const double miss = std::abs(mean.value - static_cast<double>(expected[k]));
        EXPECT_LE(miss, 5.5 * mean.standard_error + 1e-12);
        EXPECT_TRUE(expected[k] > 0 || mean.value == 0);
        if (k > 0 || expected[k] < 0.01 || expected[k] > 0.99) continue;
        ++estimates;
        covered += miss <= 1.96 * mean.standard_error ? 1 : 0;
      }
    }
  }

  void expect_stated_rate() const {
    EXPECT_NEAR(covered / estimates, 0.955, 4 * std::sqrt(0.05 / estimates));
  }

  int answers = 0;
  int by_chains = 0;
  int refusals = 0;
  double estimates = 0;
  double covered = 0;
};

Calibration calibrated(const test::Recipe& recipe, SampleOptions options, int count) {
  Calibration tally;
  for (options.seed = 0; options.seed < static_cast<std::uint64_t>(count); ++options.seed) {
    SCOPED_TRACE(options.seed);
    test::Generator generator(options.seed);
    const Model model = generator.model(recipe);
    const Conditions conditions = generator.conditions(model);
    const auto truth = test::Enumeration::of(model, conditions);
    const bool exists = truth && truth->evidence() > 0;
    try {
      const auto found = sampled_marginals(model, all_variables(model), conditions, options);
      EXPECT_TRUE(exists);
      if (exists) tally.add(found, *truth);
    } catch (const LimitError&) {
      ++tally.refusals;
    } catch (const NoAnswerError& error) {
      EXPECT_FALSE(exists) << error.what();
    }
  }
  return tally;
}

TEST(SampledAnswers, FallWithinTheirErrorsWhenDrawnExactly) {
  const Calibration tally = calibrated({.zeros = 0.1}, {.precision = 0.01}, test::trials(200));
  tally.expect_stated_rate();
  EXPECT_EQ(tally.by_chains + tally.refusals, 0);
}

TEST(SampledAnswers, FallWithinTheirErrorsByGibbsSampling) {
  const Calibration tally = calibrated({.decades = 0.5}, by_gibbs(0.02), test::trials(60));
  tally.expect_stated_rate();
  EXPECT_GT(tally.by_chains, tally.answers / 2);
  EXPECT_EQ(tally.refusals, 0);
}

TEST(SampledAnswers, AreRightOrRefusedWhereZerosCouldTrapAChain) {
  const Calibration tally =
      calibrated({.zeros = 0.1, .decades = 0.5}, by_gibbs(0.02), test::trials(40));
  EXPECT_GT(tally.by_chains, 0);
}

/// x0 to x{count - 1}, in a ring or with every pair joined.
test::Builder joined_by(const std::vector<double>& table, int count, bool is_complete) {
  test::Builder builder;
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < count; ++j) {
      if (!is_complete && j != i + 1 && j - i != count - 1) continue;
      builder.add({}, {fmt::format("x{}", i), fmt::format("x{}", j)}, table);
    }
  }
  return builder;
}

void expect_near_exact(const Model& model, const Conditions& conditions,
                       const SampleOptions& options) {
  const std::vector<VertexId> all = all_variables(model);
  const std::vector<double> exact = Engine(model).marginals(all, conditions).probabilities;
  const std::vector<SampledMean> means =
      sampled_marginals(model, all, conditions, options).sampling.means;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    EXPECT_NEAR(means[i].value, exact[i], 4.5 * means[i].standard_error + 1e-12) << i;
  }
}

TEST(SampledAnswers, HonourANormaliserThatIsTooLargeToCompute) {
  // The parent multiplies the normaliser by about fifty, so a chain over everything would be far
  // out.
  const Model model = joined_by({1.05, 1, 1, 1.05}, 12, true)
                          .add({}, {"parent"}, {0.5, 0.5})
                          .add({"parent"}, {"x0"}, {1, 1, 20, 80})
                          .model();
  expect_near_exact(model, {.given = {model.setting("x0", "1")}}, by_gibbs(0.02));
}

TEST(SampledAnswers, ReportTwoModesAsNotMixedEvenIfTheTargetBarelyShowsThem) {
  const Model model =
      joined_by({5, 1, 1, 5.5}, 8, true).add({"x0"}, {"y"}, {0.5, 0.5, 0.48, 0.52}).model();
  SampleOptions options = by_gibbs();
  options.most_sweeps = 500;
  EXPECT_THAT([&] { sampled_marginals(model, std::array{model.id("y")}, {}, options); },
              test::fails_with<NoAnswerError>("has not mixed", "disagree on x"));
  expect_near_exact(model, {}, {});
}

TEST(SampledAnswers, UseGibbsSamplingOnlyWhereZerosLeaveItIrreducible) {
  expect_near_exact(joined_by({1, 2, 2, 0}, 6, false).model(), {}, by_gibbs());
  const Model locked = joined_by({1, 0, 0, 2}, 6, false).model();
  EXPECT_THAT([&] { sampled_marginals(locked, all_variables(locked), {}, by_gibbs()); },
              test::fails_with<LimitError>("zeros could keep a Gibbs chain"));

  const Model parity = test::Builder()
                           .add({}, {"a"}, {0.3, 0.7})
                           .add({}, {"b"}, {0.6, 0.4})
                           .add({"a", "b"}, {"odd"}, {1, 0, 0, 1, 0, 1, 1, 0})
                           .model();
  expect_near_exact(parity, {.given = {parity.setting("odd", "1")}}, by_gibbs());
  const Model rare = parity.with_tables({{1, 1e-9}, {1, 1e-9}, {1, 0, 0, 1, 0, 1, 1, 0}});
  const Conditions odd{.given = {rare.setting("odd", "1")}};
  expect_near_exact(rare, odd, {});
  EXPECT_THAT([&] { sampled_marginals(rare, all_variables(rare), odd, by_gibbs()); },
              test::fails_with<LimitError>("too rare to sample"));
}

TEST(SampledAnswers, GiveAStateThatWasNeverDrawnAnError) {
  const Model model = test::Builder().add({}, {"A"}, {1 - 1e-9, 1e-9}).model();
  const auto found = sampled_marginals(model, all_variables(model));
  EXPECT_THAT(found.answer.probabilities, testing::ElementsAre(1, 0));
  EXPECT_GT(found.sampling.means[1].standard_error, 1e-9);
}

TEST(SampledAnswers, CoverJointsCountsShiftsAndPolicies) {
  const Model model = test::example2();
  const Conditions conditions{.given = {model.setting("e", "yes")},
                              .shifts = {{model.setting("d", "yes"), -1.5}},
                              .policy = {{{model.id("b")}, {model.id("c")}, {0.9, 0.1, 0.2, 0.8}}}};
  const std::array targets{model.id("d"), model.id("c")};
  const std::vector<double> exact = Engine(model).joint(targets, conditions).probabilities;
  EXPECT_THAT(sampled_joint(model, targets, conditions).answer.probabilities,
              testing::Pointwise(testing::DoubleNear(0.02), exact));
  const std::array events{model.setting("d", "yes"), model.setting("c", "yes")};
  EXPECT_NEAR(sampled_count(model, events, conditions).means[0].value,
              exact[1] + exact[2] + 2 * exact[3], 0.02);
}

TEST(SampledAnswers, TakeANoisyOrOfManyCauses) {
  std::vector<Variable> variables{{"effect", {"0", "1"}}};
  std::vector<Potential> potentials{{{}, {VertexId(0)}, {}, Noisy{}}};
  for (int i = 1; i <= 60; ++i) {
    variables.push_back({fmt::format("cause{}", i), {"0", "1"}});
    potentials.push_back({{}, {VertexId(i)}, {0.98, 0.02}});
    potentials[0].tail.emplace_back(i);
    potentials[0].noisy->links.insert(potentials[0].noisy->links.end(), {1, 0, 0.5, 0.5});
  }
  potentials[0].noisy->links.insert(potentials[0].noisy->links.end(), {0.9, 0.1});
  const Model model(variables, potentials);
  const double on = 1 - 0.9 * std::pow(0.99, 60);
  const std::array effect{model.setting("effect", "1")};
  EXPECT_NEAR(sampled_count(model, effect).means[0].value, on, 0.02);
  const SampledMean cause =
      sampled_count(model, std::array{model.setting("cause7", "1")}, {.given = {effect[0]}})
          .means[0];
  EXPECT_NEAR(cause.value, 0.02 * (1 - 0.45 * std::pow(0.99, 59)) / on, 4 * cause.standard_error);
  // An effect that is off cuts its chain apart, and needs no memory to speak of.
  const Sampling off = sampled_count(model, std::array{model.setting("cause7", "1")},
                                     {.given = {model.setting("effect", "0")}}, by_gibbs(0.001));
  EXPECT_TRUE(off.summary.is_exact());
  EXPECT_NEAR(off.means[0].value, 0.01 / 0.99, 0.004);
}

std::vector<std::uint16_t> drawn_cells(const Model& model, std::size_t count,
                                       const SampleOptions& options) {
  std::vector<std::uint16_t> cells;
  sample(model, all_variables(model), count, {}, options, [&](const SampledRows& rows) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      for (std::size_t v = 0; v < model.variable_count(); ++v) cells.push_back(rows.column(v)[row]);
    }
  });
  return cells;
}

TEST(SampledRowsTest, DependOnTheSeedAlone) {
  const Model model = test::Generator(3).model(
      {.variables = 8, .fewest_states = 2, .most_states = 5, .decades = 0.3});
  for (SampleOptions options : {SampleOptions(), by_gibbs()}) {
    const std::size_t count = options.query.memory_limit > 1 ? 9000 : 300;
    set_threads(1);
    const std::vector<std::uint16_t> cells = drawn_cells(model, count, options);
    set_threads(0);
    ASSERT_EQ(cells.size(), 8 * count);
    test::on_each_simd_target([&] { EXPECT_EQ(drawn_cells(model, count, options), cells); });
    EXPECT_EQ(drawn_cells(model, 21, options), std::vector(cells.begin(), cells.begin() + 8 * 21));
    options.seed = 1;
    EXPECT_NE(drawn_cells(model, count, options), cells);
  }
}

void expect_shares(const Feedback& process, std::size_t step, const std::vector<double>& expected) {
  const auto row = std::span(process.shares).subspan(step * expected.size(), expected.size());
  EXPECT_THAT(std::vector(row.begin(), row.end()),
              testing::Pointwise(testing::DoubleNear(0.035), expected));
}

TEST(FeedbackProcess, SettlesOnEquationSevenBeforeAndAfterAnIntervention) {
  const Engine engine(test::example2());
  const Model& model = engine.model();
  const std::array members{model.id("c"), model.id("d"), model.id("e")};
  for (const Conditions& conditions :
       {Conditions{{model.setting("c", "yes")}}, Conditions{{model.setting("a", "yes")}},
        Conditions{.shifts = {{model.setting("d", "yes"), -2}}}}) {
    const Feedback process = feedback(engine, members[1], conditions,
                                      {.start = {model.setting("e", "yes")}, .steps = 16});
    ASSERT_EQ(process.at, 9);
    expect_shares(process, 0, {1, 0, 1, 0, 0, 1});
    expect_shares(process, 8, engine.marginals(members).probabilities);
    expect_shares(process, 16, engine.marginals(members, conditions).probabilities);
    expect_shares(process, 16, process.after.probabilities);
  }
}

TEST(FeedbackProcess, TakesOneResponseAStep) {
  const Engine engine(test::Builder().add({}, {"x", "y"}, {9, 1, 1, 9}).model());
  // x follows y's start with probability 0.9, and y then follows x.
  expect_shares(feedback(engine, VertexId(0), {}, {.steps = 1}), 1, {0.9, 0.1, 0.82, 0.18});
}

}  // namespace
}  // namespace hyperdo
