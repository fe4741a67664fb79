#include "hyperdo/learn/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/graph/parameters.hpp"
#include "hyperdo/learn/chi_squared.hpp"
#include "learn/design.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

using test::fails_with;

/// A table of one-letter columns from rows such as {"01?", 5}, with '?' for a missing cell. A
/// further letter names an intervened variable, in the column "do".
Dataset letters(std::string_view columns, const std::vector<std::pair<std::string, double>>& rows) {
  Dataset data;
  for (const char name : columns) {
    data.names.emplace_back(1, name);
    data.states.push_back({"0", "1"});
  }
  data.states.push_back(data.names);
  data.names.emplace_back("do");
  data.rows = {rows.size(), std::vector<std::vector<Code>>(data.names.size())};
  for (const auto& states : data.states) data.rows.state_counts.push_back(states.size());
  for (const auto& [cells, weight] : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      data.rows.columns[i].push_back(cells[i] == '?' ? kMissingCode : cells[i] - '0');
    }
    data.rows.columns.back().push_back(cells.size() > columns.size() ? columns.find(cells.back())
                                                                     : kMissingCode);
    data.rows.weights.push_back(weight);
  }
  return data;
}

Model fitted(std::string_view structure, const Dataset& data,
             const FitOptions& options = {.prior = 0}) {
  return fit(parse_structure(structure), source_of(data), options);
}

double chance_of(const Model& model, std::string_view target, const Conditions& conditions = {}) {
  return Engine(model).marginals(std::vector{model.id(target)}, conditions).of(0)[1];
}

/// Rows drawn from a model, with the column "do".
class Survey {
 public:
  Survey(Model model, std::uint64_t seed) : model_(std::move(model)), random_(seed) {
    for (const Variable& variable : variables_of(model_)) {
      data_.names.push_back(variable.name);
      data_.states.push_back(variable.states);
    }
    data_.states.push_back(data_.names);
    data_.names.emplace_back("do");
    data_.rows.columns.resize(data_.names.size());
    for (const auto& states : data_.states) data_.rows.state_counts.push_back(states.size());
  }

  /// Blanks each cell that was not set with probability `missing`.
  Survey& draw(std::size_t count, double missing = 0, const std::vector<Setting>& set = {}) {
    auto cumulative = test::Enumeration::of(model_, {set})->joint(all_variables(model_));
    std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
    for (; count > 0; --count, ++data_.rows.size) {
      std::size_t index =
          std::ranges::upper_bound(cumulative, random_.uniform() * cumulative.back()) -
          cumulative.begin();
      for (std::size_t v = model_.variable_count(); v-- > 0; index /= data_.states[v].size()) {
        const bool blank = random_.chance(missing) && (set.empty() || set[0].variable != v);
        data_.rows.columns[v].push_back(blank ? kMissingCode : index % data_.states[v].size());
      }
      data_.rows.columns.back().push_back(set.empty() ? kMissingCode
                                                      : std::size_t{set[0].variable});
    }
    return *this;
  }

  const Dataset& data() const { return data_; }
  Model fit(FitOptions options) const {
    options.intervened = "do";
    return hyperdo::fit(Structure(model_.graph()), source_of(data_), options);
  }

  /// Of the observed cells, by enumeration.
  double log_likelihood(const Model& model) const {
    const Rows rows = count(data_.rows);
    double total = 0;
    for (std::size_t row = 0; row < rows.size; ++row) {
      Conditions seen;
      for (VertexId v; v < model.variable_count(); ++v) {
        if (rows.columns[v][row] == kMissingCode) continue;
        (rows.columns.back()[row] == v ? seen.intervention : seen.given)
            .push_back({v, StateId(rows.columns[v][row])});
      }
      total += rows.weights[row] *
               static_cast<double>(std::log(test::Enumeration::of(model, seen)->evidence()));
    }
    return total;
  }

 private:
  Model model_;
  test::Generator random_;
  Dataset data_;
};

constexpr test::Recipe kSmall{.variables = 4,
                              .fewest_states = 2,
                              .largest_block = 3,
                              .largest_head = 2,
                              .largest_tail = 1,
                              .extra_hyperedges = 1,
                              .decades = 0.3};

Tables tables_in(const Model& model) {
  Tables tables;
  for (Potential& potential : potentials_of(model)) tables.push_back(std::move(potential.table));
  return tables;
}

TEST(Fit, ReachesTheMaximumOfTheEnumeratedLikelihood) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    test::Generator random(seed);
    Survey survey(random.model(kSmall), seed);
    const double missing = seed % 2 == 0 ? 0 : 0.15;
    survey.draw(400, missing);
    if (seed % 4 > 1) survey.draw(150, missing, {{VertexId(random.below(4)), StateId(1)}});
    const Model model = survey.fit({.prior = 0});
    const double best = survey.log_likelihood(model);
    EXPECT_TRUE(model.fit_record()->converged);
    EXPECT_NEAR(*model.fit_record()->log_likelihood, best, 1e-8);
    EXPECT_NEAR(*survey.fit({}).fit_record()->log_likelihood, best, 1e-3);

    // Away from a maximum, one of two opposite steps would gain far more than this.
    Tables up = tables_in(model);
    Tables down = up;
    for (std::size_t edge = 0; edge < up.size(); ++edge) {
      for (std::size_t i = 0; i < up[edge].size(); ++i) {
        const double step = std::exp(2e-4 * (random.uniform() - 0.5));
        up[edge][i] *= step;
        down[edge][i] /= step;
      }
    }
    for (const Tables& moved : {up, down})
      EXPECT_LT(survey.log_likelihood(model.with_tables(moved)), best + 1e-7);
  }
}

bool has_decomposed_component(const Model& model) {
  const Design design(model.graph(), variables_of(model), Regimes(1));
  return std::ranges::any_of(design.components, [](auto& part) { return part.is_decomposed(0); });
}

// Any prior goes through the optimiser, and this one is too weak to matter.
TEST(Fit, ClosedFormsAgreeWithTheOptimiser) {
  test::Recipe recipe = kSmall;
  recipe.variables = 5;
  recipe.largest_block = 4;
  int decomposed = 0;
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    recipe.zeros = seed % 3 == 0 ? 0.1 : 0;
    recipe.extra_hyperedges = seed % 4;
    const Model truth = test::Generator(seed).model(recipe);
    if (!test::Enumeration::of(truth, {})) continue;
    Survey survey(truth, seed);
    const Model model = survey.draw(500).fit({.prior = 0});
    const Model searched = survey.fit({.prior = 1e-9});
    decomposed += has_decomposed_component(model) ? 1 : 0;
    EXPECT_NEAR(survey.log_likelihood(model), survey.log_likelihood(searched), 1e-4);
    const FitRecord& record = *model.fit_record();
    EXPECT_NEAR(*record.log_likelihood, survey.log_likelihood(model), 1e-8);
    for (std::size_t i = 0; i < record.interactions.size(); ++i) {
      const Interaction& ours = record.interactions[i];
      const Interaction& theirs = searched.fit_record()->interactions[i];
      for (std::size_t j = 0; j < ours.estimates.size(); ++j) {
        if (std::isnan(ours.estimates[j])) {
          EXPECT_FALSE(theirs.standard_errors[j] < 30);
        } else {
          EXPECT_NEAR(ours.estimates[j], theirs.estimates[j], 1e-4);
          EXPECT_NEAR(ours.standard_errors[j], theirs.standard_errors[j], 1e-4);
        }
      }
    }
    std::vector<std::size_t> sizes;
    for (const VertexId v : all_variables(model)) sizes.push_back(model.state_count(v));
    EXPECT_EQ(record.free_parameters, count_parameters(model.graph(), sizes).free);
  }
  EXPECT_GT(decomposed, 6);
}

TEST(Fit, AClosedFormNeedsItsParentsCompleteAndLeavesEveryInterventionAnAnswer) {
  const Dataset data = letters("abcd", {{"0000", 3}, {"1001", 1}, {"0011", 2}});
  EXPECT_TRUE(has_decomposed_component(fitted("a, b => c; b => c, d", data)));
  EXPECT_FALSE(has_decomposed_component(fitted("a => c; b => c; d", data)));
  EXPECT_FALSE(has_decomposed_component(fitted("a -> c; b -> d; c -- d", data)));
  EXPECT_FALSE(has_decomposed_component(fitted("a -- b -- c -- d -- a", data)));
  const Model chain = fitted("a -- b -- c", data);
  EXPECT_TRUE(chain.fit_record()->components[0].on_boundary);
  EXPECT_NEAR(chance_of(chain, "c"), 1.0 / 3, 1e-12);
  EXPECT_NO_THROW(chance_of(chain, "c", {{chain.setting("b", "1")}}));
}

TEST(Fit, RecoversTheModelThatMadeTheRows) {
  const Model truth = test::example2();
  const Conditions set{{truth.setting("c", "yes")}};
  for (const Estimator estimator : {Estimator::kExact, Estimator::kPseudo}) {
    for (const double missing : {0.0, 0.1}) {
      const Model model =
          Survey(truth, 1).draw(30'000, missing).fit({.estimator = estimator, .tolerance = 1e-5});
      EXPECT_NEAR(chance_of(model, "d", set), chance_of(truth, "d", set), 0.012);
      EXPECT_NEAR(chance_of(model, "e", set), chance_of(truth, "e", set), 0.012);
      EXPECT_EQ(model.fit_record()->log_likelihood.has_value(), estimator == Estimator::kExact);
    }
  }
}

TEST(Fit, IntervalsAndStandardErrorsCover) {
  if (test::kIsSanitized) GTEST_SKIP();
  constexpr int kTrials = 200;
  const Model truth = fitted("a -> b; b -> c; a -> c", letters("abc", {{"000", 9},
                                                                       {"001", 3},
                                                                       {"010", 2},
                                                                       {"011", 2},
                                                                       {"100", 2},
                                                                       {"101", 3},
                                                                       {"110", 2},
                                                                       {"111", 7}}));
  const Conditions set{{truth.setting("b", "1")}};
  const Statistic effect = [&](const Engine& engine, const QueryOptions&) {
    return std::vector{chance_of(engine.model(), "c", set)};
  };
  const double wanted = chance_of(truth, "c", set);
  int intervals = 0;
  int errors = 0;
  for (int seed = 0; seed < kTrials; ++seed) {
    const Intervals found = bootstrap_intervals(
        Survey(truth, seed).draw(400).fit({.bootstrap = 39, .seed = 7U + seed}), effect);
    intervals += found.lower[0] <= wanted && wanted <= found.upper[0] ? 1 : 0;
    const Model by_em = Survey(truth, seed).draw(400, 0.25).fit({.tolerance = 1e-5});
    const Interaction& term = by_em.fit_record()->interactions[2];
    errors +=
        std::abs(term.estimates[0] - std::log(27.0 / 5)) < 1.96 * term.standard_errors[0] ? 1 : 0;
  }
  EXPECT_NEAR(intervals, 0.95 * kTrials, 8);
  EXPECT_NEAR(errors, 0.95 * kTrials, 8);
}

TEST(Fit, GivesTheTextbookLogOddsRatioByEveryRoute) {
  const Dataset data = letters("abc", {{"000", 30}, {"010", 10}, {"101", 5}, {"110", 20}});
  Dataset with_blank = data;
  with_blank.rows.columns[2][0] = kMissingCode;
  for (const Model& model :
       {fitted("a -> b", data), fitted("a -- b", data), fitted("a -> b; c", with_blank)}) {
    const auto& terms = model.fit_record()->interactions;
    const auto pair =
        std::ranges::find(terms, 2U, [](const Interaction& t) { return t.variables.size(); });
    EXPECT_NEAR(pair->estimates[0], std::log(12), 1e-6);
    EXPECT_NEAR(pair->standard_errors[0], std::sqrt(1.0 / 30 + 1.0 / 10 + 1.0 / 5 + 1.0 / 20),
                1e-6);
  }
}

TEST(Fit, InterventionalRowsCountOnlyForOtherComponents) {
  const Dataset data = letters("ab", {{"00", 6}, {"01", 2}, {"11", 1}, {"10", 1}, {"10b", 10}});
  const Model model = fitted("a -> b", data, {.prior = 0, .intervened = "do"});
  EXPECT_DOUBLE_EQ(chance_of(model, "a"), 0.6);
  EXPECT_DOUBLE_EQ(chance_of(model, "b", {{model.setting("a", "1")}}), 0.5);
  EXPECT_EQ(model.fit_record()->interventional_rows, 10);
  EXPECT_EQ(model.fit_record()->df, 1);
  EXPECT_NEAR(*model.fit_record()->deviance,
              2 * (8 * std::log(2) + 2 * std::log(1 / 3.0) + 10 * std::log(1 / 0.6)), 1e-12);
}

TEST(Fit, SaysWhereThereAreNoData) {
  for (const double prior : {0, 1}) {
    const Model model =
        fitted("a: 0, 1; a -> b", letters("ab", {{"00", 6}, {"01", 2}}), {.prior = prior});
    EXPECT_EQ(model.fit_record()->components[1].unseen, std::vector<std::uint64_t>{1});
    EXPECT_TRUE(std::isnan(model.fit_record()->interactions[2].estimates[0]));
    const std::vector b{model.id("b")};
    const auto gaps = data_gaps(Engine(model), b, {{model.setting("a", "1")}});
    ASSERT_EQ(gaps.size(), 1);
    EXPECT_EQ(gaps[0].probability, 1);
    EXPECT_EQ(gaps[0].example, std::vector{model.setting("a", "1")});
    EXPECT_TRUE(data_gaps(Engine(model), b, {{model.setting("a", "0")}}).empty());
  }
}

TEST(Fit, APolicyLeadsToTheGapsOfWhatItReads) {
  const Model model = fitted("a -> b; c -> d", letters("abcd", {{"0000", 6}, {"0111", 2}}));
  const Engine engine(model);
  const std::vector d{model.id("d")};
  Conditions conditions{{model.setting("a", "1")}};
  EXPECT_TRUE(data_gaps(engine, d, conditions).empty());
  conditions.policy = {{{model.id("b")}, {model.id("c")}, {1, 0, 0, 1}}};
  const auto gaps = data_gaps(engine, d, conditions);
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_EQ(gaps[0].variables, std::vector{model.id("b")});
  conditions.policy.push_back({{}, {model.id("b")}, {1, 1}});
  EXPECT_TRUE(data_gaps(engine, d, conditions).empty());
}

TEST(Fit, FindsABoundaryThatNoMarginShows) {
  // Haberman's table: every pair's margin is positive, yet the maximum is at infinity.
  const std::string pairs = "=> a, b; => b, c; => a, c";
  std::vector<std::pair<std::string, double>> rows{{"001", 3}, {"010", 5}, {"011", 4},
                                                   {"100", 7}, {"101", 2}, {"110", 6}};
  const Model model = fitted(pairs, letters("abc", rows));
  EXPECT_TRUE(model.fit_record()->components[0].on_boundary);
  EXPECT_TRUE(std::isnan(model.fit_record()->interactions.back().estimates[0]));
  EXPECT_NEAR(*model.fit_record()->deviance, 0, 1e-6);
  EXPECT_TRUE(std::isfinite(
      fitted(pairs, letters("abc", rows), {}).fit_record()->interactions.back().estimates[0]));
  rows.emplace_back("000", 1);
  EXPECT_FALSE(fitted(pairs, letters("abc", rows)).fit_record()->components[0].on_boundary);
}

TEST(Fit, RestartsSeparateAHiddenVariablesStates) {
  const Model model = fitted("hidden h; h: x, y; h -> a; h -> b; h -> c",
                             letters("abc", {{"000", 50}, {"111", 50}}), {});
  EXPECT_NEAR(*model.fit_record()->log_likelihood, -69.31, 0.01);
  EXPECT_FALSE(model.fit_record()->deviance);
  EXPECT_EQ(model.fit_record()->missing_cells, 0);
}

/// A ring of copies, each of which flips with probability 0.2.
Dataset ring_rows(std::size_t size, std::size_t rows) {
  test::Generator random(0);
  Dataset data{{},
               {size, {"0", "1"}},
               {rows, {size, std::vector<Code>(rows)}, std::vector<std::size_t>(size, 2)}};
  for (std::size_t v = 0; v < size; ++v) {
    data.names.push_back(fmt::format("x{}", v));
    for (std::size_t row = 0; row < rows; ++row) {
      data.rows.columns[v][row] =
          random.chance(v == 0 ? 0.5 : 0.2) != (v > 0 && data.rows.columns[v - 1][row] == 1) ? 1
                                                                                             : 0;
    }
  }
  return data;
}

/// Of binary rows, from the definition.
double plain_pseudo_likelihood(const Model& model, const Tables& tables, const Rows& rows) {
  double total = 0;
  for (std::size_t row = 0; row < rows.size; ++row) {
    for (VertexId v; v < model.variable_count(); ++v) {
      double odds_of_other = 1;
      for (const HyperedgeId edge : model.graph().incoming(v)) {
        std::size_t seen = 0;
        std::size_t other = 0;
        for (const VertexId u : model.graph().scope(edge)) {
          seen = 2 * seen + rows.columns[u][row];
          other = 2 * other + (rows.columns[u][row] ^ (u == v ? 1U : 0U));
        }
        odds_of_other *= tables[edge][other] / tables[edge][seen];
      }
      total -= std::log1p(odds_of_other);
    }
  }
  return total;
}

TEST(Fit, MaximisesThePseudoLikelihoodOverSmallAndLargeNeighbourhoods) {
  std::string text;
  for (int v = 0; v < 11; ++v) text += fmt::format("=> x{}, x{};", v, v + 1);
  for (int v = 2; v < 12; ++v) text += fmt::format("=> x0, x{};", v);
  const Dataset data = ring_rows(12, 600);
  const Model model = fitted(text, data, {.prior = 0, .estimator = Estimator::kPseudo});
  Tables best;
  for (const Potential& potential : potentials_of(model)) best.push_back(potential.table);
  const double peak = plain_pseudo_likelihood(model, best, data.rows);
  for (std::size_t edge = 0; edge < best.size(); ++edge) {
    Tables moved = best;
    moved[edge][edge % 4] *= edge % 3 == 0 ? 1.002 : 0.998;
    EXPECT_LT(plain_pseudo_likelihood(model, moved, data.rows), peak) << edge;
  }
}

TEST(Fit, ALargeComponentIsExactIfSparseAndPseudoIfDense) {
  if (test::kIsSanitized) GTEST_SKIP();
  std::string sparse;
  std::string dense = "=> x0";
  for (int v = 0; v < 100; ++v) sparse += fmt::format("x{} -- x{};", v, (v + 1) % 100);
  for (int v = 1; v < 32; ++v) dense += fmt::format(", x{}", v);
  const Dataset data = ring_rows(100, 300);
  const Model ring = fitted(sparse, data);
  EXPECT_EQ(ring.fit_record()->components[0].method, FitMethod::kLikelihood);
  EXPECT_EQ(ring.fit_record()->free_parameters, 200);
  EXPECT_NEAR(chance_of(ring, "x50"), std::ranges::count(data.rows.columns[50], 1) / 300.0, 1e-6);

  const Model clique = fitted(dense, ring_rows(32, 60), {.prior = 30, .max_order = 2});
  EXPECT_EQ(clique.fit_record()->components[0].method, FitMethod::kPseudoLikelihood);
  EXPECT_EQ(clique.fit_record()->free_parameters, 32 + 32 * 31 / 2);
  EXPECT_TRUE(clique.fit_record()->converged);
  EXPECT_THAT([&] { fitted(dense, data); }, fails_with<LimitError>("--max-order"));
}

TEST(Fit, AQueryOnAHugeTableFromFewRowsReportsItsGap) {
  std::string tail = "x1";
  for (int v = 2; v < 18; ++v) tail += fmt::format(", x{}", v);
  const Model model = fitted(tail + " => x0", ring_rows(18, 100));
  const auto gaps = data_gaps(Engine(model), std::vector{model.id("x0")}, {});
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_GT(gaps[0].probability, 0.9);
}

TEST(Fit, ThePriorDoesNotDependOnTheOrderOfStates) {
  const Dataset data = letters("abc", {{"000", 3}, {"011", 1}, {"110", 2}});
  const Model first = fitted("a => c; b => c", data, {});
  const Model second = fitted("a: 1, 0; c: 1, 0; a => c; b => c", data, {});
  EXPECT_NEAR(chance_of(first, "c"), 1 - chance_of(second, "c"), 1e-7);
}

TEST(Fit, ResamplesAreRefitsAndRepeatOnAnyThreads) {
  Survey survey(test::example2(), 3);
  survey.draw(2000);
  set_threads(1);
  const Model alone = survey.fit({.prior = 0, .bootstrap = 100, .seed = 5});
  set_threads(0);
  const FitRecord& record = *alone.fit_record();
  EXPECT_EQ(survey.fit({.prior = 0, .bootstrap = 100, .seed = 5}).fit_record()->resamples,
            record.resamples);

  // At a maximum, fitted margins are the resample's own, and so whole numbers of rows.
  const Model triangle =
      fitted("=> a, c; => c, d; => a, d", survey.data(), {.prior = 0, .bootstrap = 3});
  for (const Tables& tables : triangle.fit_record()->resamples) {
    const double rows = 2000 * chance_of(triangle.with_tables(tables), "c");
    EXPECT_NEAR(rows, std::round(rows), 0.01);
  }

  const Model pseudo = survey.fit({.prior = 0, .estimator = Estimator::kPseudo, .bootstrap = 60});
  EXPECT_NEAR(pseudo.fit_record()->interactions.back().standard_errors[0] /
                  record.interactions.back().standard_errors[0],
              1, 0.3);
}

TEST(LikelihoodRatio, TestsNestedStructuresOnly) {
  const Dataset data =
      letters("abc", {{"000", 30}, {"010", 10}, {"101", 5}, {"110", 20}, {"111", 4}, {"001", 6}});
  const Model apart = fitted("a; b; c", data);
  const LikelihoodRatio test = likelihood_ratio(fitted("b -- a; c", data, {}), apart);
  const auto term = [](double n, double row, double column) {
    return 2 * n * std::log(n * 75 / row / column);
  };
  EXPECT_NEAR(test.statistic,
              term(36, 46, 41) + term(10, 46, 34) + term(5, 29, 41) + term(24, 29, 34), 1e-9);
  EXPECT_EQ(test.df, 1);
  EXPECT_NEAR(test.p_value, std::erfc(std::sqrt(test.statistic / 2)), 1e-15);
  EXPECT_FALSE(test.first_is_smaller);
  EXPECT_THAT([&] { likelihood_ratio(fitted("a -> b; c", data), fitted("a -> c; b -> c", data)); },
              fails_with<InputError>("not nested", "a => b"));
  EXPECT_THAT(
      [&] {
        likelihood_ratio(apart, fitted("a -> b; c", letters("abc", {{"000", 1}, {"111", 1}})));
      },
      fails_with<InputError>("same data"));
}

TEST(ChiSquared, HasAFiniteLogFarInTheTail) {
  for (const double x : {3.0, 1300.0, 1500.0, 1e7}) {
    EXPECT_NEAR(log_chi_squared_tail(x, 4), std::log1p(x / 2) - x / 2, 1e-13 * x);
  }
}

}  // namespace
}  // namespace hyperdo
