#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "hyperdo/core/parallel.hpp"
#include "hyperdo/infer/sample.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "support/gaussian_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

/// A column for each variable; a category's holds the numbers of its states.
std::vector<std::vector<double>> drawn_columns(const Model& model, std::size_t rows,
                                               const Conditions& conditions, std::uint64_t seed) {
  std::vector<std::vector<double>> columns(model.variable_count());
  sample(model, all_variables(model), rows, conditions, {.seed = seed},
         [&](const SampledRows& some) {
           for (VertexId v; v < columns.size(); ++v) {
             for (std::size_t row = 0; row < some.size; ++row) {
               columns[v].push_back(model.is_measurement(v) ? some.measurement(v)[row]
                                                            : some.column(v)[row]);
             }
           }
         });
  return columns;
}

/// Within five and a half standard errors.
void expect_average(std::size_t rows, const std::function<double(std::size_t)>& term,
                    double truth) {
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double miss = term(row) - truth;
    sum += miss;
    squares += miss * miss;
  }
  EXPECT_LE(std::abs(sum), 5.5 * std::sqrt(squares) + 1e-6);
}

TEST(GaussianSample, HasTheMomentsOfDenseAlgebra) {
  constexpr std::size_t kRows = 3000;
  Generator generator(21);
  for (int trial = 0; trial < trials(40); ++trial) {
    SCOPED_TRACE(trial);
    const Model model = gaussian_model(
        generator, {.measurements = 6, .categories = generator.below(3), .exact = 0.2});
    const Conditions conditions = gaussian_conditions(generator, model);
    const auto truth = DenseGaussian::of(model, conditions);
    if (!truth) continue;
    const auto columns = drawn_columns(model, kRows, conditions, trial);
    const std::vector<VertexId> measured = measurements_among(model, all_variables(model));
    for (const VertexId v : measured) {
      const double mean = truth->mean(v);
      expect_average(
          kRows, [&](std::size_t row) { return columns[v][row]; }, mean);
      for (const VertexId w : std::span(measured).first(2)) {
        const double other = truth->mean(w);
        expect_average(
            kRows,
            [&](std::size_t row) { return (columns[v][row] - mean) * (columns[w][row] - other); },
            truth->covariance(v, w));
      }
      const std::array first{Setting{VertexId(0), StateId(0)}};
      if (model.is_measurement(first[0].variable) || truth->probability(first) < 0.05) continue;
      expect_average(
          kRows, [&](std::size_t row) { return columns[0][row] == 0 ? columns[v][row] : 0; },
          truth->probability(first) * truth->mean(v, first));
    }
  }
}

TEST(GaussianSample, DependsOnlyOnTheSeed) {
  Generator generator(22);
  const Model model = gaussian_model(generator, {.measurements = 3});
  const auto longer = drawn_columns(model, 9000, {}, 1);
  set_threads(1);
  const auto shorter = drawn_columns(model, 8500, {}, 1);
  set_threads(0);
  EXPECT_TRUE(std::ranges::equal(shorter[3], std::span(longer[3]).first(8500)));
  EXPECT_NE(longer[3][0], longer[3][4096]);
  EXPECT_NE(longer[3][0], drawn_columns(model, 1, {}, 2)[3][0]);
}

}  // namespace
}  // namespace hyperdo::test
