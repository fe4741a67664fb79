#include <gtest/gtest.h>

#include <limits>

#include "hyperdo/core/parallel.hpp"
#include "hyperdo/learn/fit.hpp"
#include "hyperdo/model/structure.hpp"
#include "support/gaussian_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

/// Arbitrary rows for a model's variables, with the column "do", and what each row says.
struct MeasuredSurvey {
  MeasuredSurvey(const Model& model, test::Generator& random, double missing, double set) {
    const std::size_t width = model.variable_count();
    table.rows = {60, std::vector<std::vector<Code>>(width + 1)};
    table.rows.values.resize(width + 1);
    for (const Variable& variable : variables_of(model)) {
      table.names.push_back(variable.name);
      table.states.push_back(variable.states);
    }
    table.states.push_back(table.names);
    table.names.emplace_back("do");
    for (const auto& states : table.states) table.rows.state_counts.push_back(states.size());
    while (said.size() < table.rows.size) add_row(model, random, missing, set);
  }

  void add_row(const Model& model, test::Generator& random, double missing, double set) {
    Rows& rows = table.rows;
    Conditions& row = said.emplace_back();
    const std::size_t chosen =
        random.chance(set) ? random.below(model.variable_count()) : kMissingCode;
    rows.columns.back().push_back(static_cast<Code>(chosen));
    rows.weights.push_back(0.5 + random.uniform());
    const double common = 3 * random.uniform();
    for (const VertexId v : all_variables(model)) {
      const bool is_seen = v == chosen || !random.chance(missing);
      Setting setting{v, {}};
      if (model.is_measurement(v)) {
        setting.value = common + 4 * random.uniform();
        rows.values[v].own().push_back(is_seen ? setting.value
                                               : std::numeric_limits<double>::quiet_NaN());
      } else {
        setting.state = StateId(random.below(model.state_count(v)));
        rows.columns[v].push_back(is_seen ? static_cast<Code>(setting.state) : kMissingCode);
      }
      if (is_seen) (v == chosen ? row.intervention : row.given).push_back(setting);
    }
  }

  double log_likelihood(const Model& model) const {
    double total = 0;
    for (std::size_t row = 0; row < said.size(); ++row) {
      total += table.rows.weights[row] * test::DenseGaussian::of(model, said[row])->log_evidence();
    }
    return total;
  }

  Dataset table;
  std::vector<Conditions> said;
};

/// Adds a random amount to each of the Gaussian terms' numbers, and scales each table's entries.
Model nudged(const Model& model, double amount, std::uint64_t seed) {
  test::Generator random(seed);
  std::vector<Potential> potentials = potentials_of(model);
  for (Potential& potential : potentials) {
    const bool is_term = model.is_measurement(potential.head[0]);
    std::vector<double>& numbers = potential.table;
    for (double& number : numbers)
      number += amount * (random.uniform() - 0.5) * (is_term ? 1 : number);
    const std::size_t size = is_term ? potential.head.size() : 0;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < i; ++j) numbers[i * size + j] = numbers[j * size + i];
    }
  }
  return {variables_of(model), std::move(potentials)};
}

TEST(GaussianFit, ReachesTheTopOfTheDenseLikelihood) {
  test::Generator random(1);
  for (int trial = 0; trial < test::trials(12); ++trial) {
    SCOPED_TRACE(trial);
    const Model shape = test::gaussian_model(random, {.measurements = 5, .largest_tail = 2});
    const MeasuredSurvey survey(shape, random, trial % 2 == 0 ? 0.08 : 0, trial % 3 == 0 ? 0.4 : 0);
    const Model model =
        fit(structure_of(shape), source_of(survey.table),
            {.family = Family::kGaussian, .prior = 0, .intervened = "do", .tolerance = 1e-10});
    ASSERT_TRUE(model.fit_record()->converged);
    EXPECT_NEAR(*model.fit_record()->log_likelihood, survey.log_likelihood(model), 1e-8);
    // The slope along a random direction vanishes only where all slopes do.
    constexpr double kStep = 1e-6;
    EXPECT_NEAR(survey.log_likelihood(nudged(model, kStep, trial)),
                survey.log_likelihood(nudged(model, -kStep, trial)), 1e-4 * kStep);
  }
}

TEST(GaussianFit, ResamplesDoNotDependOnTheThreads) {
  test::Generator random(2);
  const Model shape = test::gaussian_model(random, {.measurements = 3, .largest_tail = 2});
  const MeasuredSurvey survey(shape, random, 0.03, 0.2);
  const auto resamples = [&](std::size_t threads) {
    set_threads(threads);
    const Model model = fit(structure_of(shape), source_of(survey.table),
                            {.family = Family::kGaussian, .intervened = "do", .bootstrap = 3});
    return model.fit_record()->resamples;
  };
  const std::vector<Tables> alone = resamples(1);
  EXPECT_EQ(alone, resamples(0));
  EXPECT_NE(alone[0].back(), alone[1].back());
}

}  // namespace
}  // namespace hyperdo
