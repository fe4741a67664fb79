#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/margins.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "infer/gap_margins.hpp"
#include "infer/gaussian_rows.hpp"
#include "infer/row_plans.hpp"
#include "support/enumerator.hpp"
#include "support/gaussian_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

EvidenceRows rows_with_gaps(Generator& random, const Model& model, std::size_t row_count) {
  EvidenceRows rows{random.some_of(all_variables(model), 9), row_count, {}};
  for (std::size_t row = 0; row < row_count; ++row) {
    for (const VertexId v : rows.columns) {
      const std::size_t state = model.is_measurement(v) ? 0 : random.below(model.state_count(v));
      rows.states.push_back(random.chance(0.25) ? EvidenceRows::kMissing
                                                : static_cast<std::int32_t>(state));
      if (model.has_measurements()) rows.values.push_back(4 * random.uniform() - 2);
    }
  }
  return rows;
}

Tables own_tables(const Model& model, double factor) {
  Tables tables;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    tables.emplace_back(model.table(edge).begin(), model.table(edge).end());
    for (double& entry : tables.back()) entry *= factor;
  }
  return tables;
}

TEST(GapMargins, EqualEnumerationAlsoWhereRowsAreImpossibleOrTiny) {
  constexpr std::size_t kRows = 150;
  int served = 0;
  for (int seed = 0; seed < trials(24); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Model model = random.model({.variables = 5,
                                      .largest_block = 2,
                                      .zeros = seed % 3 == 1 ? 0.05 : 0,
                                      .decades = seed % 3 == 2 ? 120.0 : 1});
    if (!Enumeration::of(model, {})) continue;
    const EvidenceRows rows = rows_with_gaps(random, model, kRows);
    const Tables tables = own_tables(model, 1);
    Tables expected = own_tables(model, 0);
    std::vector<double> weights;
    double log_total = 0;
    for (std::size_t row = 0; row < kRows; ++row) {
      const double weight = weights.emplace_back(random.uniform());
      const Enumeration truth = *Enumeration::of(model, with_row({}, rows, row));
      log_total += weight * static_cast<double>(std::log(truth.evidence()));
      for (HyperedgeId edge; edge < tables.size() && truth.evidence() > 0; ++edge) {
        const std::vector<long double> joint = truth.joint(model.graph().scope(edge));
        for (std::size_t i = 0; i < joint.size(); ++i)
          expected[edge][i] += weight * static_cast<double>(joint[i]);
      }
    }
    Tables found = own_tables(model, 0);
    const double log_found =
        Margins(model, Normalisers::kIncluded, rows, weights).add_to(found, tables);
    EXPECT_TRUE(log_found == log_total ||
                std::abs(log_found - log_total) < 1e-11 * (1 - log_total));
    for (std::size_t edge = 0; edge < found.size(); ++edge) {
      for (std::size_t i = 0; i < found[edge].size(); ++i)
        ASSERT_NEAR(found[edge][i], expected[edge][i], 1e-11);
    }
    const GapMargins gaps(model, rows, weights);
    if (GapMargins::suits(model, kRows) && gaps.left().size() < kRows && gaps.add_to(found, tables))
      ++served;
  }
  EXPECT_GT(served, 0);
}

TEST(DenseRows, AgreeWithSingleQueries) {
  constexpr std::size_t kRows = 70;
  ASSERT_TRUE(DenseRows::suits(12, kRows));
  int served = 0;
  for (int seed = 0; seed < trials(30); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Model model = gaussian_model(random, {.measurements = 12, .categories = 0});
    const Conditions conditions =
        seed % 3 == 0 ? Conditions() : gaussian_conditions(random, model, 1);
    if (!DenseGaussian::of(model, conditions)) continue;
    std::vector<VertexId> targets = all_variables(model);
    const auto is_known = [&](VertexId v) {
      return std::ranges::count(conditions.intervention, v, &Setting::variable) +
                 std::ranges::count(conditions.given, v, &Setting::variable) >
             0;
    };
    std::erase_if(targets, is_known);
    const EvidenceRows rows = rows_with_gaps(random, model, kRows);
    if (std::ranges::any_of(rows.columns, is_known)) continue;
    const Engine engine(model);
    if (!DenseRows::of(engine.mixture(targets, conditions))) continue;
    ++served;
    const RowMarginals found = engine.marginals_by_row(targets, rows, conditions);
    for (std::size_t row = 0; row < kRows; row += 5) {
      const Marginals single = engine.marginals(targets, with_row(conditions, rows, row));
      EXPECT_NEAR(found.log_evidence[row], *single.log_evidence, 1e-9);
      for (std::size_t i = 0; i < single.probabilities.size(); ++i) {
        const double expected = single.probabilities[i];
        ASSERT_NEAR(found.of(row, i / 2)[i % 2], expected, 1e-9 * (1 + std::abs(expected)));
      }
    }
  }
  EXPECT_GT(served, 0);
}

TEST(DenseRows, LeaveNearlyDeterminedVariablesToTheEngine) {
  const auto pair = [](double correlation) {
    return Mixture{
        {VertexId(0), VertexId(1)}, {0, 0}, {1, correlation, correlation, 1}, {}, {}, 0.0};
  };
  EXPECT_TRUE(DenseRows::of(pair(0.99)));
  EXPECT_FALSE(DenseRows::of(pair(1 - 1e-7)));
  EXPECT_FALSE(DenseRows::of(pair(1)));
}

}  // namespace
}  // namespace hyperdo::test
