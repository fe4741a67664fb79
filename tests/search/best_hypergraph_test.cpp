#include "search/best_hypergraph.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "hyperdo/core/parallel.hpp"
#include "search/term_screen.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::search {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// Each term favours the values whose sum is a multiple of the number of states. So alone, it
/// leaves all its margins uniform.
struct ParityModel {
  std::size_t variables = 0;
  std::size_t states = 2;
  std::vector<std::vector<std::size_t>> terms = {};

  /// Gibbs sampling. The first `given` variables are drawn uniformly and do not respond.
  Rows sample(std::size_t size, test::Generator& random, std::size_t given = 0) const {
    Rows rows{size, {variables, std::vector<Code>(size)}, std::vector(variables, states)};
    std::vector<std::vector<std::size_t>> terms_at(variables);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      for (const std::size_t v : terms[t]) terms_at[v].push_back(t);
    }
    std::vector<std::size_t> x(variables);
    const std::size_t sweeps = given > 0 ? 8 : 2;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t v = 0; v < given; ++v) x[v] = random.below(states);
      for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t v = given; v < variables; ++v) x[v] = draw(x, v, terms_at[v], random);
      }
      for (std::size_t v = 0; v < variables; ++v) rows.columns[v][row] = x[v];
    }
    return rows;
  }

  std::size_t draw(const std::vector<std::size_t>& x, std::size_t v,
                   const std::vector<std::size_t>& at, test::Generator& random) const {
    double odds[] = {1, 1, states > 2 ? 1.0 : 0};
    for (const std::size_t t : at) {
      std::size_t sum = 0;
      for (const std::size_t other : terms[t]) sum += other == v ? 0 : states - x[other];
      odds[sum % states] *= 2.5;
    }
    const double point = random.uniform() * (odds[0] + odds[1] + odds[2]);
    return (point >= odds[0]) + (point >= odds[0] + odds[1]);
  }
};

/// The variables are called a, b, c and so on.
Problem lettered_problem(std::size_t count) {
  Names names;
  for (std::size_t v = 0; v < count; ++v) names.insert(std::string(1, static_cast<char>('a' + v)));
  return {names, Regimes(1), Knowledge(count)};
}

/// Such as "bc" and "a>bc".
std::vector<std::string> spelled_hyperedges(const Rows& rows, const Problem& problem,
                                            const LearnOptions& options = {}) {
  const Finding found = best_hypergraph(rows, problem, options);
  std::vector<std::string> words;
  for (const auto& [tail, head] : found.structure->statements().hyperedges) {
    std::string& word = words.emplace_back();
    for (const VertexId v : tail) word += problem.names[v];
    if (!tail.empty()) word += '>';
    for (const VertexId v : head) word += problem.names[v];
  }
  return words;
}

/// No term is within another.
ParityModel sparse_parity_model(std::size_t variables, int triples, int pairs,
                                test::Generator& random) {
  std::vector<VertexId> all;
  for (VertexId v; v < variables; ++v) all.push_back(v);
  ParityModel model{variables};
  while (std::ssize(model.terms) < triples + pairs) {
    const Term drawn = sets::sorted(random.some_of(all, std::ssize(model.terms) < triples ? 3 : 2));
    const std::vector<std::size_t> term(drawn.begin(), drawn.end());
    const auto holds = [&](const auto& other) { return std::ranges::includes(other, term); };
    if (std::ranges::none_of(model.terms, holds)) model.terms.push_back(term);
  }
  return model;
}

TEST(BestHypergraph, RecoversSparseHypergraphsAndInventsNoTriples) {
  test::Generator random(1);
  for (const int triples : {6, 0}) {
    const ParityModel model = sparse_parity_model(20, triples, 20 - triples, random);
    const auto found =
        spelled_hyperedges(model.sample(test::trials(20'000), random), lettered_problem(20));
    double right = 0;
    for (const std::string& word : found) {
      std::vector<std::size_t> term;
      for (const char letter : word) term.push_back(letter - 'a');
      const bool is_true = std::ranges::count(model.terms, term) > 0;
      right += is_true;
      EXPECT_TRUE(is_true || term.size() == 2) << word;
    }
    EXPECT_GE(right / static_cast<double>(found.size()), 0.9);
    EXPECT_GE(right / 20, 0.9);
  }
}

TEST(BestHypergraph, FindsInteractionsOfThreeStatesUpToTheLargestOrder) {
  test::Generator random(2);
  const Rows rows = ParityModel{6, 3, {{0, 1, 2}, {2, 3}}}.sample(3000, random);
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(6)), ElementsAre("abc", "cd"));
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(6), {.max_order = 2}), ElementsAre("cd"));
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(6), {.gamma = 1000}), IsEmpty());
  set_threads(1);
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(6)), ElementsAre("abc", "cd"));
  set_threads(0);
}

TEST(BestHypergraph, DirectsHyperedgesByTiersOrByAStructureToRefine) {
  test::Generator random(3);
  const Rows rows = ParityModel{5, 2, {{0, 2}, {1, 2}, {0, 3, 4}, {2, 3}}}.sample(2000, random, 2);
  Problem problem = lettered_problem(5);
  for (VertexId late(2); late < 5; ++late) {
    for (VertexId early; early < 2; ++early) problem.knowledge.forbid(late, early);
  }
  EXPECT_THAT(spelled_hyperedges(rows, problem), ElementsAre("a>c", "a>de", "b>c", "cd"));
  const Pattern pattern = best_hypergraph(rows, problem, {}).pattern;
  EXPECT_EQ(pattern.arrows().size(), 4);
  EXPECT_EQ(pattern.undirected().size(), 2);

  problem = lettered_problem(5);
  problem.refine = parse_structure("a; b; c; d; e; a => c, d, e");
  EXPECT_THAT(spelled_hyperedges(rows, problem), ElementsAre("a>c", "a>de", "cd"));
  problem.knowledge.require_adjacency(VertexId(1), VertexId(2));
  EXPECT_THAT([&] { best_hypergraph(rows, problem, {}); },
              test::fails_with<InputError>("'b' and 'c'", "structure to refine"));
}

TEST(BestHypergraph, ObeysKnownEdges) {
  test::Generator random(4);
  const Rows rows = ParityModel{5, 2, {{0, 1, 2}, {2, 3}}}.sample(1500, random);
  Problem problem = lettered_problem(5);
  problem.knowledge.require_adjacency(VertexId(3), VertexId(4));
  problem.knowledge.forbid(VertexId(0), VertexId(1));
  problem.knowledge.forbid(VertexId(1), VertexId(0));
  EXPECT_THAT(spelled_hyperedges(rows, problem), ElementsAre("cd", "de"));
}

TEST(BestHypergraph, CountsWeightsAndIncompleteRows) {
  test::Generator random(5);
  Rows rows = ParityModel{7, 2, {{0, 1, 2}, {2, 3}, {3, 4}}}.sample(3000, random);
  for (std::size_t row = 0; row < rows.size; ++row) {
    rows.columns[random.below(7)][row] = kMissingCode;
  }
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(7)), ElementsAre("abc", "cd", "de"));
  rows.weights.assign(rows.size, 0.002);
  EXPECT_THAT(spelled_hyperedges(rows, lettered_problem(7)), IsEmpty());
}

TEST(BestHypergraph, LeavesARowOutOfTheConditionalThatItSets) {
  // The experimenter set b to the value of a. Otherwise they are independent.
  const Rows rows{6,
                  {{0, 0, 1, 1, 0, 1}, {0, 1, 0, 1, 0, 1}, {0, 0, 0, 0, 1, 1}},
                  {2, 2, 2},
                  std::vector<double>(6, 100)};
  Problem problem = lettered_problem(2);
  problem.knowledge.forbid(VertexId(1), VertexId(0));
  problem.regimes = {{}, {VertexId(1)}};
  EXPECT_THAT(spelled_hyperedges(rows, problem), IsEmpty());
  problem.regimes = {{}, {VertexId(0)}};
  EXPECT_THAT(spelled_hyperedges(rows, problem), ElementsAre("a>b"));
}

TEST(Regression, StopsWhenItsHeartbeatThrows) {
  struct Cancelled {};
  test::Generator random(6);
  const Rows rows = ParityModel{2}.sample(10, random);
  const Strata strata(rows, Regimes(1), VertexId(0));
  EXPECT_THROW(regress(strata, {}, {}, [](std::string_view, double) { throw Cancelled(); }),
               Cancelled);
}

TEST(Regression, WithOneFullTermMatchesTheTablesProportions) {
  test::Generator random(7);
  const Rows rows = ParityModel{3, 3, {{0, 1, 2}, {0, 1}}}.sample(1000, random);
  std::map<int, double> cells;
  std::map<int, double> margins;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const int setting = rows.columns[0][row] * 3 + rows.columns[2][row];
    ++margins[setting];
    ++cells[setting * 3 + rows.columns[1][row]];
  }
  double expected = 0;
  for (const auto& [cell, count] : cells) expected += count * std::log(count / margins[cell / 3]);
  const Term all{VertexId(0), VertexId(1), VertexId(2)};
  const Strata strata = Strata(rows, Regimes(1), VertexId(1)).split(all);
  EXPECT_NEAR(regress(strata, {all}, {}, {}).log_likelihood, expected, 0.2);
}

TEST(TermScreen, AgreesWithASumOverTheRows) {
  test::Generator random(8);
  Rows rows = ParityModel{4, 3, {{0, 1}, {0, 2, 3}}}.sample(600, random);
  for (const bool is_ragged : {false, true}) {
    for (std::size_t row = 0; is_ragged && row < rows.size; ++row) {
      rows.weights.push_back(0.5 + random.uniform());
      if (random.chance(0.3)) rows.columns[random.below(4)][row] = kMissingCode;
    }
    const Term pair{VertexId(0), VertexId(1)};
    const Strata strata = Strata(rows, Regimes(1), VertexId(0)).split(pair);
    const Regression fitted = regress(strata, {pair}, {}, {});
    std::map<int, std::pair<double, double>> cells;
    for (std::size_t i = 0; i < strata.kept.size(); ++i) {
      const std::size_t row = strata.kept[i];
      if (rows.columns[2][row] == kMissingCode || rows.columns[3][row] == kMissingCode) continue;
      for (int k = 0; k < 3; ++k) {
        const double share = fitted.probabilities[strata.stratum_of[i] * 3 + k];
        auto& [sum, variance] = cells[(rows.columns[2][row] * 3 + rows.columns[3][row]) * 3 + k];
        sum += rows.weight(row) * ((rows.columns[0][row] == k) - share);
        variance += rows.weight(row) * share * (1 - share);
      }
    }
    double expected = 0;
    for (const auto& [cell, sums] : cells) expected += sums.first * sums.first / sums.second / 3;
    EXPECT_NEAR(TermScreen(rows, 4).gains(strata, fitted, {VertexId(2)})[3], expected, 1e-8);
  }
}

}  // namespace
}  // namespace hyperdo::search
