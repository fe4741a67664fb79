#include "hyperdo/infer/margins.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/model/fit_record.hpp"
#include "support/enumerator.hpp"
#include "support/random_models.hpp"

namespace hyperdo {
namespace {

/// Plans on other numbers than it runs on, and compares with a sum of enumerated joints.
void check_margins(const test::Recipe& recipe, std::size_t row_count, int seed) {
  SCOPED_TRACE(seed);
  test::Generator random(seed);
  const Model model = random.model(recipe);
  const Hypergraph& graph = model.graph();
  const std::vector<Setting> intervention = random.conditions(model).intervention;
  const auto is_set = [&](VertexId v) {
    return std::ranges::count(intervention, v, &Setting::variable) > 0;
  };
  EvidenceRows rows{random.some_of(all_variables(model), 3), row_count, {}};
  std::erase_if(rows.columns, is_set);

  Tables tables;
  Tables others;
  Tables expected;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    tables.emplace_back(model.table(edge).begin(), model.table(edge).end());
    others.emplace_back(tables.back().size(), 2);
    expected.emplace_back(tables.back().size());
  }
  Tables found = expected;
  std::vector<double> weights;
  double log_total = 0;
  for (std::size_t row = 0; row < row_count; ++row) {
    const double weight = weights.emplace_back(random.uniform());
    Conditions seen{intervention};
    for (const VertexId column : rows.columns) {
      const auto state = static_cast<std::int32_t>(random.below(model.state_count(column) + 1)) - 1;
      if (rows.states.emplace_back(state) >= 0) seen.given.push_back({column, StateId(state)});
    }
    const test::Enumeration truth = *test::Enumeration::of(model, seen);
    log_total += weight * static_cast<double>(std::log(truth.evidence()));
    for (HyperedgeId edge; edge < tables.size(); ++edge) {
      if (std::ranges::all_of(graph.head(edge), is_set)) continue;
      const std::vector<long double> joint = truth.joint(graph.scope(edge));
      for (std::size_t i = 0; i < joint.size(); ++i)
        expected[edge][i] += weight * static_cast<double>(joint[i]);
    }
  }

  const Margins margins(model.with_tables(others), Normalisers::kIncluded, rows, weights,
                        intervention);
  Tables ignored = found;
  margins.add_to(ignored, others);
  EXPECT_NEAR(margins.add_to(found, tables), log_total, 1e-11 * (1 + std::abs(log_total)));
  for (std::size_t edge = 0; edge < found.size(); ++edge) {
    for (std::size_t i = 0; i < found[edge].size(); ++i)
      ASSERT_NEAR(found[edge][i], expected[edge][i], 1e-11);
  }
}

TEST(Margins, EqualEnumerationSinglyAndInLanes) {
  for (int seed = 0; seed < 25; ++seed) {
    check_margins({}, 3, seed);
    check_margins({.variables = 5}, seed == 0 ? 1500 : 50, seed);
    check_margins({.variables = 5, .extra_hyperedges = 1, .decades = 120}, 35, seed);
  }
}

}  // namespace
}  // namespace hyperdo
