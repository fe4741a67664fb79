#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <thread>
#include <vector>

#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/measured.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/gaussian_engine.hpp"
#include "infer/row_plans.hpp"
#include "support/errors.hpp"
#include "support/gaussian_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using Reals = std::vector<double>;
using Ids = std::vector<VertexId>;

constexpr VertexId kV0(0);
constexpr VertexId kV1(1);
constexpr VertexId kV2(2);

auto to_nine_digits(double expected) {
  return testing::DoubleNear(expected, 1e-9 * std::max(1.0, std::abs(expected)));
}

std::vector<Variable> numbered_variables(std::size_t categories, std::size_t measurements) {
  std::vector<Variable> variables;
  for (std::size_t i = 0; i < categories + measurements; ++i) {
    variables.push_back({"v" + std::to_string(i), {}, i >= categories});
    if (i < categories) variables.back().states = {"0", "1"};
  }
  return variables;
}

Potential linear(VertexId effect, const Ids& causes, const Reals& slopes, const Reals& intercepts,
                 double variance) {
  return linear_mechanism(effect, causes, slopes, intercepts, variance);
}

Setting at_value(std::size_t variable, double value) { return {VertexId(variable), {}, value}; }

void expect_dense_marginals(const Model& model, const Marginals& found,
                            const DenseGaussian& dense) {
  for (std::size_t i = 0; i < found.targets.size(); ++i) {
    const VertexId v = found.targets[i];
    if (model.is_measurement(v)) {
      EXPECT_THAT(found.of(i)[0], to_nine_digits(dense.mean(v)));
      EXPECT_THAT(found.of(i)[1], to_nine_digits(dense.covariance(v, v)));
    }
    for (StateId s; s < model.state_count(v); ++s) {
      EXPECT_THAT(found.of(i)[s], to_nine_digits(dense.probability(std::vector{Setting{v, s}})));
    }
  }
}

void expect_dense_mixture(const Mixture& found, const DenseGaussian& dense) {
  const Ids& targets = found.targets;
  for (std::size_t i = 0; i < targets.size() * targets.size(); ++i) {
    const VertexId one = targets[i / targets.size()];
    const VertexId other = targets[i % targets.size()];
    EXPECT_THAT(found.covariances[i], to_nine_digits(dense.covariance(one, other)));
    EXPECT_THAT(found.covariances_within[i], to_nine_digits(dense.covariance_within(one, other)));
  }
  for (const auto& [settings, weight, means] : found.parts) {
    EXPECT_THAT(weight, to_nine_digits(dense.probability(settings)));
    for (std::size_t i = 0; i < targets.size(); ++i) {
      EXPECT_THAT(means[i], to_nine_digits(dense.mean(targets[i], settings)));
    }
  }
}

/// Returns whether the question had an answer.
bool agrees_with_dense(Generator& generator, const Model& model, const Conditions& conditions) {
  const Engine engine(model);
  const Ids all = all_variables(model);
  const auto dense = DenseGaussian::of(model, conditions);
  if (!dense) {
    EXPECT_THAT([&] { engine.marginals(all, conditions); },
                fails_with<NoAnswerError>("impossible evidence"));
    return false;
  }
  for (const Ids& targets : {all, generator.some_of(all, 1), Ids()}) {
    const Marginals found = engine.marginals(targets, conditions);
    expect_dense_marginals(model, found, *dense);
    EXPECT_THAT(found.log_evidence, testing::Optional(to_nine_digits(dense->log_evidence())));
  }
  const Ids some = generator.some_of(measurements_among(model, all), 4);
  const Mixture mixture = engine.mixture(some, conditions);
  expect_dense_mixture(mixture, *dense);
  EXPECT_EQ(engine.means(some, conditions), mixture.means);
  const Conditions seen{.given = conditions.given, .likelihoods = conditions.likelihoods};
  expect_dense_marginals(model, Engine(intervened_model(model, conditions)).marginals(all, seen),
                         *dense);
  return true;
}

TEST(GaussianEngine, AgreesWithDenseAlgebra) {
  int answered = 0;
  for (int seed = 0; seed < trials(200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator generator(seed);
    const Model model =
        gaussian_model(generator, {.categories = generator.below(4), .exact = 0.15 * (seed % 3)});
    answered +=
        agrees_with_dense(generator, model, gaussian_conditions(generator, model, 5)) ? 1 : 0;
  }
  EXPECT_GT(answered, trials(200) / 2);
}

TEST(GaussianEngine, AgreesWithDenseAlgebraUnderMuchEvidence) {
  for (int seed = 0; seed < trials(8) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator generator(seed);
    const Model model = gaussian_model(
        generator, {.measurements = 70, .categories = 1, .largest_tail = 2, .exact = 0.4});
    // The values are of one draw, so that those without noise agree with the rest.
    const Ids measured = measurements_among(model, all_variables(model));
    const GaussianPosterior prior = gaussian_posterior(model, measured, {}, {});
    Panel draw(measured.size(), 1);
    Panel noise = draw;
    draw.values = prior.intercepts().base;
    for (double& value : noise.values) value = generator.uniform();
    prior.forward(draw, &noise);
    Conditions conditions;
    for (const VertexId v : generator.some_of(measured, 50)) {
      conditions.given.push_back({v, {}, draw.values[prior.system().row(v)]});
    }
    EXPECT_TRUE(agrees_with_dense(generator, model, conditions));
  }
}

TEST(GaussianEngine, ACauseOfOneNeighbourMovesTheOther) {
  // v0 -> v1 -- v2. With zeros in the regression instead (AMP), v2 would stay at 0.
  const Engine engine({numbered_variables(0, 3),
                       {linear(kV0, {}, {}, {0}, 1),
                        {{}, {kV1, kV2}, {2, -1, -1, 2, 0, 0}},
                        {{kV0}, {kV1}, {0, 3, 0}}}});
  using testing::ElementsAre;
  EXPECT_THAT(engine.means(Ids{kV1, kV2}, {{at_value(0, 1)}}),
              ElementsAre(to_nine_digits(2), to_nine_digits(1)));
  // Setting v1 acts on its neighbour as seeing it does, and cuts both off from the cause.
  const Mixture set = engine.mixture(Ids{kV0, kV2}, {{at_value(1, 4)}});
  EXPECT_THAT(set.means, ElementsAre(0, to_nine_digits(2)));
  EXPECT_THAT(set.covariances, ElementsAre(1, 0, 0, to_nine_digits(0.5)));
  // A shift of v2 comes back to it through v1.
  EXPECT_THAT(engine.means(Ids{kV2}, {.shifts = {{{kV2, {}}, 3}}}), ElementsAre(to_nine_digits(4)));
}

/// The model of each measurement times its unit.
Model in_units(const Model& model, const Reals& units) {
  std::vector<Potential> potentials = potentials_of(model);
  for (auto& [tail, head, numbers, noisy, is_exact] : potentials) {
    if (!model.is_measurement(head[0])) continue;
    auto number = numbers.begin();
    for (const Ids& columns : {head, measurements_among(model, tail)}) {
      for (const VertexId row : head) {
        for (const VertexId column : columns) *number++ /= units[row] * units[column];
      }
    }
    for (std::size_t i = 0; number != numbers.end(); ++i) *number++ /= units[head[i % head.size()]];
  }
  return {variables_of(model), potentials};
}

TEST(GaussianEngine, UnitsDoNotMatter) {
  for (int seed = 0; seed < trials(30); ++seed) {
    Generator generator(seed);
    const Model model = gaussian_model(generator, {.exact = 0.3});
    Reals units(model.variable_count());
    for (double& unit : units) unit = generator.chance(0.5) ? 1e-9 : 1e9;
    Conditions conditions{.given = gaussian_conditions(generator, model, 5).given};
    const auto dense = DenseGaussian::of(model, conditions);
    for (Setting& seen : conditions.given) seen.value *= units[seen.variable];
    const Engine engine(in_units(model, units));
    if (!dense) {
      EXPECT_THROW(engine.marginals({}, conditions), NoAnswerError);
      continue;
    }
    Marginals found = engine.marginals(all_variables(model), conditions);
    for (const VertexId v : measurements_among(model, found.targets)) {
      found.probabilities[found.starts[v]] /= units[v];
      found.probabilities[found.starts[v] + 1] /= units[v] * units[v];
    }
    expect_dense_marginals(model, found, *dense);
  }
}

TEST(GaussianEngine, AVaguePriorGivesAllTheDigitsOrNone) {
  for (const std::size_t readings : {2, 100}) {
    for (int exponent = 0; exponent < 24; ++exponent) {
      const double vagueness = std::pow(10, exponent);
      std::vector<Potential> potentials{linear(kV0, {}, {}, {0}, vagueness)};
      Conditions conditions;
      for (VertexId v(1); v <= readings; ++v) {
        potentials.push_back(linear(v, {kV0}, {1}, {0}, 1));
        conditions.given.push_back(at_value(v, v % 2 == 0 ? 1 : 4));
      }
      const Engine engine({numbered_variables(0, readings + 1), potentials});
      const auto count = static_cast<double>(readings);
      const double variance = 1 / (count + 1 / vagueness);
      try {
        EXPECT_THAT(
            engine.marginals(Ids{kV0}, conditions).probabilities,
            testing::ElementsAre(to_nine_digits(2.5 * count * variance), to_nine_digits(variance)))
            << exponent;
      } catch (const LimitError& error) {
        EXPECT_GT(exponent, 8) << error.what();
      }
    }
  }
}

TEST(GaussianEngine, EvidenceWithoutNoiseIsConsistentOrImpossible) {
  const Engine engine(
      {numbered_variables(0, 2), {linear(kV0, {}, {}, {0}, 1), linear(kV1, {}, {}, {0}, 1)}});
  Conditions conditions{.given = {at_value(1, 0.3)}, .policy = {linear(kV1, {kV0}, {3}, {0}, 0)}};
  EXPECT_THAT(engine.marginals(Ids{kV0}, conditions).probabilities,
              testing::ElementsAre(to_nine_digits(0.1), 0));
  conditions.given.push_back(at_value(0, 0.1));
  EXPECT_THAT(engine.marginals({}, conditions).log_evidence,
              testing::Optional(to_nine_digits(-0.005 - std::log(2 * std::numbers::pi) / 2)));
  conditions.given.back().value = 0.1000001;
  EXPECT_THAT([&] { engine.marginals({}, conditions); },
              fails_with<NoAnswerError>("v1=0.3, v0=0.1000001", "policy(v1)"));
  // The same numbers with noise are another policy.
  conditions.policy[0].is_exact = false;
  EXPECT_NO_THROW(engine.marginals({}, conditions));
}

TEST(GaussianEngine, ManyIndependentCategoriesAreNotEnumerated) {
  constexpr std::size_t kCount = 60;
  const VertexId sum(kCount);
  std::vector<Potential> potentials{linear(sum, {}, {}, {0}, 1)};
  for (VertexId v; v < kCount; ++v) potentials.push_back({{v}, {sum}, {0, 0, 1}});
  const Engine engine({numbered_variables(kCount, 1), potentials});
  EXPECT_THAT(engine.marginals(Ids{sum}).probabilities,
              testing::ElementsAre(to_nine_digits(30), to_nine_digits(16)));
  const Conditions seen{.given = {at_value(sum, 3)}};
  EXPECT_THAT([&] { engine.marginals(Ids{kV0}, seen); },
              fails_with<LimitError>("1.15e+18 settings"));
  EXPECT_GT(engine.cost(Question::kMarginals, Ids{kV0}, seen).bytes, 1e18);
  EXPECT_THAT([&] { engine.mixture(Ids{sum}); }, fails_with<LimitError>("parts", "v0"));
}

TEST(GaussianEngine, FiltersAHiddenMarkovChain) {
  constexpr std::size_t kCount = 100;
  std::vector<Potential> potentials;
  Conditions conditions;
  Reals filtered{0.5, 0.5};
  double log_evidence = 0;
  for (VertexId v; v < kCount; ++v) {
    if (v > 0) potentials.push_back({{VertexId(v - 1)}, {v}, {0.9, 0.1, 0.1, 0.9}});
    potentials.push_back(linear(VertexId(kCount + v), {v}, {}, {0, 2}, 1));
    const double value = 1 + 2 * std::sin(static_cast<double>(v));
    conditions.given.push_back(at_value(kCount + v, value));
    const double low = (0.1 + 0.8 * filtered[0]) * std::exp(-value * value / 2);
    const double high = (0.1 + 0.8 * filtered[1]) * std::exp(-(value - 2) * (value - 2) / 2);
    filtered = {low / (low + high), high / (low + high)};
    log_evidence += std::log((low + high) / std::sqrt(2 * std::numbers::pi));
  }
  const Marginals found = Engine({numbered_variables(kCount, kCount), potentials})
                              .marginals(Ids{VertexId(kCount - 1)}, conditions);
  EXPECT_THAT(found.of(0)[1], to_nine_digits(filtered[1]));
  EXPECT_THAT(found.log_evidence, testing::Optional(to_nine_digits(log_evidence)));
}

TEST(GaussianEngine, AnOutlierDoesNotRuleOutTheOnlyPossibleState) {
  const Engine engine(
      {numbered_variables(1, 1), {{{}, {kV0}, {1, 0}}, linear(kV1, {kV0}, {}, {0, 100}, 1)}});
  const Marginals found = engine.marginals(Ids{kV0}, {.given = {at_value(1, 100)}});
  EXPECT_EQ(found.probabilities, Reals({1, 0}));
  EXPECT_THAT(found.log_evidence,
              testing::Optional(to_nine_digits(-5000 - std::log(2 * std::numbers::pi) / 2)));
}

TEST(GaussianEngine, AllVariancesOfAFieldAgreeWithSingleOnes) {
  constexpr std::size_t kSide = 17;
  Generator generator(1);
  std::vector<Potential> potentials;
  for (VertexId v; v < kSide * kSide; ++v) {
    for (const std::size_t other : {v + 1, v + kSide}) {
      const double link = -generator.uniform();
      potentials.push_back({{}, {v, VertexId(other % (kSide * kSide))}, {1, link, link, 1, 0, 0}});
    }
  }
  const Engine engine({numbered_variables(0, kSide * kSide), potentials});
  const Marginals all = engine.marginals(all_variables(engine.model()));
  const Marginals some = engine.marginals(generator.some_of(all.targets, 40));
  for (std::size_t i = 0; i < some.targets.size(); ++i) {
    EXPECT_THAT(all.of(some.targets[i])[1], to_nine_digits(some.of(i)[1]));
  }
  EXPECT_THAT([&] { engine.means(Ids{kV0}, {}, {.memory_limit = 1000}); },
              fails_with<LimitError>("factors", "1 kB"));
}

TEST(GaussianEngine, AnswersQuestionsAboutTheCategories) {
  Generator generator(3);
  const Model model = gaussian_model(generator, {.categories = 3});
  const Conditions conditions{.given = {at_value(3, 1), at_value(5, -1), at_value(8, 2)}};
  const DenseGaussian dense = DenseGaussian::of(model, conditions).value();
  const Engine engine(model);
  const Joint joint = engine.joint(Ids{kV2, kV0}, conditions);
  EXPECT_THAT(joint.probabilities[1], to_nine_digits(dense.probability(std::vector<Setting>{
                                          {kV2, StateId(0)}, {kV0, StateId(1)}})));
  EXPECT_THAT(joint.log_evidence, testing::Optional(to_nine_digits(dense.log_evidence())));
  const Explanation best = engine.most_probable(Ids{kV2, kV0}, conditions);
  EXPECT_THAT(dense.probability(best.settings),
              to_nine_digits(std::ranges::max(joint.probabilities)));
  EXPECT_THAT(
      [&] {
        engine.joint(Ids{kV0, VertexId(3)});
      },
      fails_with<InputError>("'v3' is a measurement"));
  EXPECT_THAT([&] { engine.means(Ids{kV0}); }, fails_with<InputError>("'v0' is a category"));
  EXPECT_THAT([&] { engine.log_partition(); }, fails_with<InputError>("only categories"));
}

TEST(GaussianEngine, RowsAgreeWithSingleQueriesOnAnyThread) {
  Generator generator(5);
  const Model model = gaussian_model(generator);
  const Ids all = all_variables(model);
  EvidenceRows rows{{kV0, VertexId(4), VertexId(6), VertexId(7)}, 20, {}};
  for (std::size_t cell = 0; cell < 80; ++cell) {
    rows.states.push_back(generator.chance(0.3) ? EvidenceRows::kMissing : 0);
    rows.values.push_back(generator.uniform());
  }
  const Conditions conditions{{at_value(3, 1)}};
  const Engine engine(model);
  RowMarginals found;
  std::jthread other([&] { found = engine.marginals_by_row(all, rows, conditions); });
  const RowMarginals again = engine.marginals_by_row(all, rows, conditions);
  other.join();
  EXPECT_EQ(found.probabilities, again.probabilities);
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    const Marginals single = Engine(model).marginals(all, with_row(conditions, rows, row));
    EXPECT_EQ(single.log_evidence, found.log_evidence[row]);
    for (const VertexId v : all) EXPECT_EQ(single.of(v)[1], found.of(row, v)[1]);
  }
  EXPECT_THAT([&] { engine.marginals_by_row(all, rows, {{at_value(4, 9)}}); },
              fails_with<NoAnswerError>("row ", "do(v4=9)"));
}

TEST(GaussianEngine, NamesVariablesWithoutADistribution) {
  const Model model(numbered_variables(0, 3), {{{}, {kV0, kV1}, {1, -1, -1, 1, 0, 0}}});
  const Engine engine(model);
  EXPECT_THAT([&] { engine.means(Ids{kV0}); },
              fails_with<InputError>("precision of v0, v1 is not positive definite"));
  EXPECT_THAT([&] { engine.means(Ids{kV2}); }, fails_with<InputError>("'v2' is in no head"));
  EXPECT_THAT([&] { check_precisions(model); }, fails_with<InputError>("v0, v1"));
  EXPECT_EQ(engine.means(Ids{kV0}, {{at_value(1, 2)}}), Reals{2});
}

TEST(GaussianIntervention, RefusesBadOnes) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Engine engine(
      {numbered_variables(1, 2), {linear(kV1, {}, {}, {0}, 1), linear(kV2, {kV1}, {1}, {0}, 1)}});
  const auto asking = [&](const Conditions& conditions) {
    return [&engine, conditions] { engine.means(Ids{kV2}, conditions); };
  };
  EXPECT_THAT(asking({{at_value(1, kInfinity)}}), fails_with<InputError>("value of 'v1' is inf"));
  EXPECT_THAT(asking({{at_value(1, 1), at_value(1, 2)}}), fails_with<InputError>("v1=1, v1=2"));
  EXPECT_THAT(asking({.shifts = {{{kV1, {}}, kInfinity}}}),
              fails_with<InputError>("shift of 'v1'"));
  EXPECT_THAT(asking({.likelihoods = {{kV1, {}}}}),
              fails_with<InputError>("'v1' is a measurement"));
  EXPECT_THAT(asking({.policy = {linear(kV1, {kV2}, {1}, {0}, 0)}}),
              fails_with<InputError>("policy for v1", "cycle"));
  EXPECT_THAT(asking({.policy = {{{kV1}, {kV0}, {1, 1}}}}),
              fails_with<InputError>("'v1' is a parent of the category 'v0'"));
  EXPECT_THAT([] { linear(kV1, {}, {}, {0}, -1); }, fails_with<InputError>("variance is -1"));
}

}  // namespace
}  // namespace hyperdo::test
