#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/learn/fit.hpp"
#include "hyperdo/model/noisy.hpp"
#include "hyperdo/model/structure.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/noisy_models.hpp"
#include "support/sampled_tables.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

/// The effect's last state is off, and so is the middle state of one cause.
Model graded_effect() {
  const Noisy noisy{
      {0, 0, 1, 0.3, 0.4, 0.3, 0.5, 0.2, 0.3, 0, 0, 1, 0.15, 0.35, 0.5, 0.1, 0.1, 0.8}, true};
  const VertexId a(0);
  const VertexId b(1);
  return {{{"a", {"0", "1"}}, {"b", {"p", "q", "r"}}, {"y", {"high", "mild", "none"}}},
          {{{}, {a}, {0.6, 0.4}}, {{}, {b}, {0.3, 0.4, 0.3}}, {{a, b}, {VertexId(2)}, {}, noisy}}};
}

Dataset drawn_from(const Model& model, std::size_t count, Generator& random, double missing = 0) {
  Dataset table = empty_table(model);
  add_samples(table, by_definition(model), count, random);
  for (std::vector<Code>& column : table.rows.columns) {
    for (Code& cell : column) cell = random.chance(missing) ? kMissingCode : cell;
  }
  return table;
}

const ComponentFit& links_fit(const Model& model) {
  return *std::ranges::find(model.fit_record()->components, FitMethod::kNoisy,
                            &ComponentFit::method);
}

double enumerated_log_likelihood(const Model& model, const Rows& distinct) {
  const Model full = by_definition(model);
  double total = 0;
  for (std::size_t row = 0; row < distinct.size; ++row) {
    Conditions seen;
    for (VertexId v; v < model.variable_count(); ++v) {
      const Code cell = distinct.columns[v][row];
      if (cell != kMissingCode) seen.given.push_back({v, StateId(cell)});
    }
    total += distinct.weights[row] *
             static_cast<double>(std::log(Enumeration::of(full, seen)->evidence()));
  }
  return total;
}

TEST(NoisyFit, ReachesTheMaximumOfTheEnumeratedLikelihood) {
  Generator random(1);
  for (const double missing : {0.0, 0.25}) {
    const Dataset table = drawn_from(graded_effect(), 2000, random, missing);
    const Model model = fit(structure_of(graded_effect()), source_of(table), {.prior = 0});
    const Rows distinct = count(table.rows);
    const double best = enumerated_log_likelihood(model, distinct);
    EXPECT_TRUE(model.fit_record()->converged);
    EXPECT_EQ(model.fit_record()->free_parameters, 1 + 2 + 4 * 2);
    EXPECT_NEAR(model.fit_record()->log_likelihood.value(), best, 1e-7);
    const HyperedgeId edge = noisy_edge(model, model.id("y")).value();
    for (const std::size_t at : {3, 4, 6, 7, 12, 13, 15, 16}) {
      for (const double step : {-1e-3, 1e-3}) {
        std::vector<Potential> moved = potentials_of(model);
        moved[edge].noisy->links[at] += step;
        moved[edge].noisy->links[at / 3 * 3 + 2] -= step;
        EXPECT_LT(enumerated_log_likelihood({variables_of(model), moved}, distinct), best);
      }
    }
  }
}

TEST(NoisyFit, StandardErrorsMatchTheSpreadOfEstimates) {
  const Model truth = graded_effect();
  const auto links = truth.numbers(HyperedgeId(2));
  Generator random(2);
  for (const double missing : {0.0, 0.25}) {
    double squares = 0;
    double count = 0;
    for (int trial = 0; trial < trials(30); ++trial) {
      const Model model =
          fit(structure_of(truth), source_of(drawn_from(truth, 2000, random, missing)));
      const ComponentFit& found = links_fit(model);
      for (std::size_t at = 0; at < links.size(); ++at) {
        if (found.link_errors[at] == 0) continue;
        squares += std::pow((found.links[at] - links[at]) / found.link_errors[at], 2);
        ++count;
      }
    }
    EXPECT_EQ(count, 12 * trials(30));
    EXPECT_NEAR(squares / count, 1, 6 / std::sqrt(count));
  }
}

TEST(NoisyFit, RowsThatSetTheEffectSayNothingOfItsLinks) {
  Generator random(3);
  const Model truth = graded_effect();
  for (const double missing : {0.0, 0.2}) {
    Dataset table = drawn_from(truth, 500, random, missing);
    const Model before = fit(structure_of(truth), source_of(table));
    add_samples(table, by_definition(truth), 500, random, {truth.setting("y", "high")});
    table.names.emplace_back("do");
    table.states.push_back({"y"});
    table.rows.state_counts.push_back(1);
    table.rows.columns.emplace_back(500, kMissingCode).resize(1000, 0);
    // Without their causes, these rows inform no other table either.
    for (std::size_t row = 500; missing > 0 && row < 1000; ++row) {
      table.rows.columns[0][row] = table.rows.columns[1][row] = kMissingCode;
    }
    const Model after = fit(structure_of(truth), source_of(table), {.intervened = "do"});
    EXPECT_THAT(links_fit(after).links,
                testing::Pointwise(testing::DoubleNear(1e-4), links_fit(before).links));
  }
}

TEST(NoisyFit, LinksThatTheDataLeaveOpenGetNoNumber) {
  Generator random(4);
  const Model truth = noisy_or(4, 0.4, 0.5, 0.1);
  Dataset table = drawn_from(truth, 1000, random);
  table.rows.columns[1] = table.rows.columns[0];
  std::ranges::fill(table.rows.columns[2], 0);
  const Model model = fit(structure_of(truth), source_of(table), {.bootstrap = 5});
  const ComponentFit& found = links_fit(model);
  for (const std::size_t at : {3, 7, 11}) EXPECT_TRUE(std::isnan(found.links[at])) << at;
  EXPECT_NEAR(found.links[15], 0.5, 4 * found.link_errors[15]);
  EXPECT_EQ(model.fit_record()->resamples.size(), 5);
}

TEST(NoisyFit, ACauseThatOnlyPreventsHasALinkOfZero) {
  Generator random(5);
  const Model truth = noisy_or(2, 0.5, 0.6, 0.3);
  Dataset table = drawn_from(truth, 1000, random);
  for (Code& cell : table.rows.columns[0]) cell = 1 - cell;
  const Model model = fit(structure_of(truth), source_of(table), {.prior = 0});
  EXPECT_TRUE(model.fit_record()->converged);
  EXPECT_TRUE(links_fit(model).on_boundary);
  EXPECT_NEAR(links_fit(model).links[3], 0, 1e-9);
  EXPECT_TRUE(std::isnan(links_fit(model).link_errors[3]));
}

TEST(NoisyFit, IsTestedOnlyAgainstAFullTable) {
  Generator random(6);
  const Dataset table = drawn_from(noisy_or(3, 0.5, 0.5, 0.1), 1000, random);
  const auto fitted = [&](const char* text) {
    return fit(parse_structure(text), source_of(table));
  };
  const Model noisy = fitted("x0, x1, x2 -> y0; noisy y0");
  EXPECT_EQ(likelihood_ratio(noisy, fitted("x0, x1, x2 -> y0")).df, 8 - 4);
  EXPECT_THAT([&] { likelihood_ratio(noisy, fitted("x0, x1 -> y0; x2; noisy y0")); },
              fails_with<NoAnswerError>("link of zero"));
}

}  // namespace
}  // namespace hyperdo::test
