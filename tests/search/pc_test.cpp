#include "search/pc.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "graph/small_graphs.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/graph/separation.hpp"
#include "hyperdo/learn/independence.hpp"
#include "search/count_tests.hpp"
#include "support/simd.hpp"
#include "support/trials.hpp"

namespace hyperdo::search {
namespace {

using test::Generator;
using test::SmallGraph;
using test::trials;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class FakeTests final : public IndependenceTests {
 public:
  using Answer = std::function<std::optional<double>(const Hypothesis&)>;

  explicit FakeTests(Answer answer) : answer_(std::move(answer)) {}
  double rows_in(std::size_t) const override { return 1; }
  std::optional<double> log_p_value(const Hypothesis& hypothesis, double) const override {
    return answer_(hypothesis);
  }

  bool determines(VertexId, VertexId) const override { return false; }

 private:
  Answer answer_;
};

FakeTests oracle_of(const Structure& truth) {
  return FakeTests([truth](const Hypothesis& h) {
    return separated(truth.outline(), {&h.first, 1}, {&h.second, 1}, h.given) ? 0 : -50;
  });
}

Problem open_problem(std::size_t count) {
  return {SmallGraph{static_cast<unsigned>(count)}.statements().vertices, Regimes(1),
          Knowledge(count)};
}

std::string edges_of(const Finding& found) {
  std::string text;
  const auto add = [&](std::span<const Edge> edges, const char* mark) {
    for (const auto [a, b] : edges) {
      text += (text.empty() ? "" : " ") + std::to_string(a) + mark + std::to_string(b);
    }
  };
  add(found.pattern.arrows(), ">");
  add(found.pattern.undirected(), "-");
  return text;
}

void expect_true_class(const SmallGraph& graph, bool is_chain) {
  const Structure truth = graph.structure();
  const Finding found =
      find_by_tests(oracle_of(truth), open_problem(graph.size), {.finds_chain_graph = is_chain});
  const SmallGraph expected =
      is_chain ? SmallGraph::of(largest_chain_graph(truth)) : SmallGraph::of(cpdag(truth).value());
  ASSERT_EQ(SmallGraph::of(found.pattern), expected) << format_structure(truth) << edges_of(found);
  ASSERT_THAT(found.conflicts, IsEmpty()) << format_structure(truth);
  if (is_chain) {
    ASSERT_EQ(SmallGraph::of(found.structure.value()), expected);
  }
}

TEST(Pc, FindsTheClassOfEverySmallGraphFromAnOracle) {
  for (const bool is_chain : {false, true}) {
    for (unsigned size = 1; size <= 4; ++size) {
      for (const SmallGraph& graph : test::all_small_graphs(size, is_chain)) {
        ASSERT_NO_FATAL_FAILURE(expect_true_class(graph, is_chain));
      }
    }
  }
}

TEST(Pc, FindsTheClassOfLargerGraphsFromAnOracle) {
  Generator random(1);
  for (int trial = 0; trial < trials(300); ++trial) {
    const bool is_chain = trial % 3 != 0;
    SmallGraph graph = test::random_small_graph(random, 5 + random.below(6), is_chain ? 0.6 : 0);
    // Long complexes need sparse graphs.
    for (std::size_t cuts = random.below(std::size_t{graph.size} * graph.size); cuts > 0; --cuts) {
      const std::size_t a = random.below(graph.size);
      const std::size_t b = random.below(graph.size);
      graph.to[a] &= ~(1U << b);
      graph.to[b] &= ~(1U << a);
    }
    ASSERT_NO_FATAL_FAILURE(expect_true_class(graph, is_chain));
  }
}

TEST(Pc, FindsTheClassWhereEveryPairIsAssociated) {
  Generator random(9);
  Problem problem{{}, Regimes(1), Knowledge(40)};
  std::vector<Edge> arrows;
  for (VertexId v; v < 40; ++v) {
    problem.names.insert(std::to_string(v));
    for (int i = 0; i < 2 && v > 0; ++i) {
      arrows.push_back({VertexId(v - 1 - random.below(std::min<std::size_t>(v, 4))), v});
    }
  }
  const Structure truth(Statements{problem.names, arrows});
  EXPECT_EQ(edges_of(find_by_tests(oracle_of(truth), problem, {})),
            edges_of({cpdag(truth).value()}));
}

/// Answers at random, but always alike, with the vertices known by their `labels`.
FakeTests erratic_tests(std::uint64_t seed, const std::vector<std::size_t>& labels) {
  return FakeTests([=](const Hypothesis& h) -> std::optional<double> {
    std::uint64_t key = seed << 32U | 1U << labels[h.first] | 1U << labels[h.second];
    for (const VertexId v : h.given) key |= 0x10000U << labels[v];
    key *= 0x9E3779B97F4A7C15U;
    key = (key ^ key >> 29U) * 0xBF58476D1CE4E5B9U;
    const double draw = static_cast<double>(key >> 11U) * 0x1p-53;
    return -draw * (h.given.size() > 1 ? 100 : 20);
  });
}

TEST(Pc, ReturnsAValidGraphThatObeysTheKnowledgeWhateverTheTestsSay) {
  Generator random(2);
  std::vector<std::size_t> labels(9);
  std::iota(labels.begin(), labels.end(), 0);
  std::size_t conflicts = 0;
  for (int trial = 0; trial < trials(400); ++trial) {
    const bool is_chain = trial % 2 == 0;
    Problem problem = open_problem(8);
    if (random.chance(0.3)) problem.regimes.push_back({VertexId(random.below(8))});
    if (is_chain && random.chance(0.5)) problem.blocks = {{VertexId(0), VertexId(1), VertexId(2)}};
    for (std::size_t i = random.below(12); i > 0; --i) {
      problem.knowledge.forbid(VertexId(3 + random.below(5)), VertexId(random.below(8)));
    }
    problem.knowledge.require_adjacency(VertexId(0), VertexId(7));
    const Finding found =
        find_by_tests(erratic_tests(trial, labels), problem, {.finds_chain_graph = is_chain});
    const SmallGraph graph = SmallGraph::of(found.pattern);
    ASSERT_TRUE(is_chain ? graph.is_chain_graph() : is_extendable(found.pattern));
    ASSERT_TRUE(graph.adjacent(0, 7));
    for (VertexId a; a < 8; ++a) {
      for (VertexId b; b < 8; ++b) {
        ASSERT_TRUE(problem.knowledge.allows(a, b) || !graph.has(a, b));
        ASSERT_FALSE(!problem.blocks.empty() && a < 3 && b < 3 && graph.arrow(a, b));
      }
    }
    conflicts += found.conflicts.size();
  }
  EXPECT_GT(conflicts, 0U);
}

TEST(Pc, DependsNeitherOnTheOrderOfTheVariablesNorOnTheThreads) {
  Generator random(3);
  for (int trial = 0; trial < trials(100); ++trial) {
    const PcOptions options{.finds_chain_graph = trial % 2 == 0};
    std::vector<std::size_t> labels{0, 1, 2, 3, 4, 5, 6};
    const Finding first = find_by_tests(erratic_tests(trial, labels), open_problem(7), options);
    set_threads(1);
    const Finding alone = find_by_tests(erratic_tests(trial, labels), open_problem(7), options);
    set_threads(0);
    ASSERT_EQ(edges_of(alone), edges_of(first));
    ASSERT_EQ(alone.conflicts, first.conflicts);
    for (std::size_t i = 1; i < 7; ++i) std::swap(labels[i], labels[random.below(i + 1)]);
    const Finding other = find_by_tests(erratic_tests(trial, labels), open_problem(7), options);
    SmallGraph renamed{7};
    for (unsigned a = 0; a < 7; ++a) {
      for (unsigned b = 0; b < 7; ++b) {
        if (SmallGraph::of(other.pattern).has(a, b)) renamed.add(labels[a], labels[b]);
      }
    }
    ASSERT_EQ(renamed, SmallGraph::of(first.pattern)) << trial;
  }
}

TEST(Pc, LetsTheStrongerColliderWin) {
  // The path 0 - 1 - 2 - 3, with a hidden cause of 1 and 2.
  const FakeTests oracle =
      oracle_of(parse_structure("a; b; c; d; h; a -> b; h -> b; h -> c; d -> c"));
  for (const std::size_t stronger : {1, 2}) {
    const FakeTests tests([&](const Hypothesis& h) {
      return oracle.log_p_value(h, 0).value() * (std::ranges::count(h.given, stronger) > 0 ? 2 : 1);
    });
    const Finding found = find_by_tests(tests, open_problem(4), {});
    EXPECT_EQ(edges_of(found), stronger == 1 ? "0>1 2>1 2-3" : "1>2 3>2 0-1");
    EXPECT_THAT(found.conflicts, ElementsAre(HasSubstr("stronger evidence")));
  }
}

TEST(Pc, InventsNoColliderForAForbiddenPairAndKeepsATrueOne) {
  Problem problem = open_problem(3);
  problem.knowledge.forbid(VertexId(0), VertexId(2));
  problem.knowledge.forbid(VertexId(2), VertexId(0));
  for (const bool is_chain : {false, true}) {
    const auto found = [&](const char* truth) {
      return edges_of(find_by_tests(oracle_of(parse_structure(truth)), problem, {is_chain}));
    };
    EXPECT_EQ(found("a -> b; b -> c"), "0-1 1-2");
    EXPECT_EQ(found("a -> b; b -> c; a -> c"), "0-1 1-2");
    EXPECT_EQ(found("a -> b; c -> b"), "0>1 2>1");
  }
}

TEST(Pc, DirectsWhatFollowsFromKnowledge) {
  const FakeTests tests = oracle_of(parse_structure("a -> b; b -> c"));
  Problem problem = open_problem(3);
  problem.knowledge.forbid(VertexId(1), VertexId(0));
  EXPECT_EQ(edges_of(find_by_tests(tests, problem, {})), "0>1 1>2");
  EXPECT_EQ(edges_of(find_by_tests(tests, problem, {.finds_chain_graph = true})), "0>1 1-2");
  EXPECT_EQ(edges_of(find_by_tests(tests, open_problem(3), {.max_given = 0})), "0-1 0-2 1-2");
}

TEST(Pc, SaysWhenItLeavesSetsUntried) {
  Problem problem{{}, Regimes(1), Knowledge(15)};
  for (VertexId a; a < 15; ++a) {
    problem.names.insert(std::to_string(a));
    for (VertexId b; b < a && a > 1; ++b) problem.knowledge.require_adjacency(a, b);
  }
  const FakeTests tests([](const Hypothesis&) { return -50; });
  EXPECT_THAT(find_by_tests(tests, problem, {}).notes, ElementsAre(HasSubstr("the likeliest 500")));
  EXPECT_THAT(find_by_tests(tests, problem, {.max_given = 6}).notes, IsEmpty());
}

TEST(Pc, StopsWhenCancelled) {
  struct Cancelled {};
  // Nothing separates, so without the cancellation this would try 2^38 sets for each pair.
  Problem problem{{}, Regimes(1), Knowledge(40)};
  for (int i = 0; i < 40; ++i) problem.names.insert(std::to_string(i));
  const FakeTests tests([](const Hypothesis&) { return -50; });
  const Progress cancel = [](std::string_view, double) { throw Cancelled(); };
  EXPECT_THROW(find_by_tests(tests, problem, {.max_given = 38, .progress = cancel}), Cancelled);
}

/// The chain 0 -> 1 -> 2 of noisy copies. Regimes take turns, and set 1 with this chance.
Rows noisy_chain_rows(const Regimes& regimes, double chance, Generator& random) {
  Rows rows{3000, std::vector<std::vector<Code>>(3), {2, 2, 2}};
  std::vector<Code> of_row;
  for (std::size_t row = 0; row < rows.size; ++row) {
    of_row.push_back(row % regimes.size());
    bool value = random.chance(0.5);
    for (VertexId v; v < 3; ++v) {
      const bool is_set = std::ranges::count(regimes[of_row.back()], v) > 0;
      value = is_set ? random.chance(chance) : value != random.chance(0.2);
      rows.columns[v].push_back(value ? 1 : 0);
    }
  }
  if (regimes.size() > 1) {
    rows.columns.push_back(of_row);
    rows.state_counts.push_back(regimes.size());
  }
  return rows;
}

TEST(Pc, DirectsEdgesByInterventions) {
  Generator random(4);
  Problem problem = open_problem(3);
  problem.regimes.push_back({VertexId(1)});
  for (const double chance : {0.5, 1.0}) {
    const Rows rows = noisy_chain_rows(problem.regimes, chance, random);
    EXPECT_EQ(edges_of(find_in_rows(rows, problem, {.method = DagMethod::kPc})), "0>1 1>2");
    // A line would pass the intervention on as well.
    EXPECT_EQ(edges_of(find_in_rows(rows, problem, {StructureKind::kChain})), "0>1 1-2");
  }
}

TEST(Pc, UsesIncompleteRowsAndKeepsAnEdgeThatItCannotTest) {
  Generator random(5);
  Rows rows = noisy_chain_rows(Regimes(1), 0, random);
  const LearnOptions options{.method = DagMethod::kPc};
  for (std::size_t row = 0; row < 2000; ++row) rows.columns[row % 3][row] = kMissingCode;
  EXPECT_EQ(edges_of(find_in_rows(rows, open_problem(3), options)), "0-1 1-2");
  for (std::size_t row = 0; row < rows.size; ++row) rows.columns[row % 2 * 2][row] = kMissingCode;
  const Finding found = find_in_rows(rows, open_problem(3), options);
  EXPECT_EQ(edges_of(found), "0-1 0-2 1-2");
  EXPECT_THAT(found.notes, ElementsAre(HasSubstr("between '0' and '1' and 2 more")));
}

TEST(Pc, JoinsAFunctionOfAVariableOnlyToWhatItExplains) {
  // 1 is a function of 0. 2 depends on 0 and 3 on 1. 4 depends on both 1 and 2.
  Generator random(8);
  Rows rows{6000, std::vector<std::vector<Code>>(5), {4, 2, 4, 2, 2}};
  for (std::size_t row = 0; row < rows.size; ++row) {
    const auto noisy = [&](std::size_t value, std::size_t states) {
      return random.chance(0.5) ? value : random.below(states);
    };
    const std::size_t whole = random.below(4);
    const std::size_t echo = noisy(whole, 4);
    const std::size_t values[] = {whole, whole / 2, echo, noisy(whole / 2, 2),
                                  noisy(whole / 2 & echo, 2)};
    for (std::size_t v = 0; v < 5; ++v) rows.columns[v].push_back(static_cast<Code>(values[v]));
  }
  const Finding found = find_in_rows(rows, open_problem(5), {.method = DagMethod::kPc});
  EXPECT_EQ(edges_of(found), "1>4 2>4 0-1 0-2 1-3");
  EXPECT_THAT(found.notes, ElementsAre(HasSubstr("functions of a neighbour (1)")));
}

TEST(CountTests, GiveNoVerdictWithoutFreedomOrEnoughRows) {
  Generator random(6);
  Rows rows = noisy_chain_rows(Regimes(1), 0, random);
  const std::vector<VertexId> given{VertexId(2)};
  const std::vector<std::size_t> regimes{0};
  const Hypothesis hypothesis{VertexId(0), VertexId(1), given, regimes};
  EXPECT_TRUE(count_tests(rows, Regimes(1))->log_p_value(hypothesis, -5));
  rows.weights.assign(rows.size, 0.003);
  EXPECT_FALSE(count_tests(rows, Regimes(1))->log_p_value(hypothesis, -5));
  rows.weights.clear();
  rows.columns[2] = rows.columns[0];
  EXPECT_FALSE(count_tests(rows, Regimes(1))->log_p_value(hypothesis, -5));
}

/// Five columns that echo one another a little, and then three regimes.
Rows echoing_rows(Generator& random) {
  Rows rows{50 + random.below(2500)};
  const double echo = random.uniform() / 2;
  const double missing = random.chance(0.5) ? 0.05 : 0;
  for (std::size_t v = 0; v < 6; ++v) {
    const std::size_t states = v == 5 ? 3 : 2 + random.below(4);
    std::vector<Code> codes(rows.size);
    for (std::size_t row = 0; row < rows.size; ++row) {
      codes[row] = v > 0 && random.chance(echo) ? rows.columns[v - 1][row] % states
                                                : random.below(1 + random.below(states));
      if (v < 5 && random.chance(missing)) codes[row] = kMissingCode;
    }
    rows.columns.push_back(codes);
    // States that never occur make some tables too large to be dense.
    rows.state_counts.push_back(v == 0 && random.chance(0.2) ? 5000 : states);
  }
  if (random.chance(0.3)) {
    const double unit = random.chance(0.5) ? 1 : 0.75;
    for (std::size_t row = 0; row < rows.size; ++row) {
      rows.weights.push_back(unit * static_cast<double>(1 + random.below(3)));
    }
  }
  return rows;
}

TEST(CountTests, AgreeWithThePlainTest) {
  Generator random(7);
  const double log_alpha = std::log(0.01);
  int exact = 0;
  int bounded = 0;
  test::on_each_simd_target([&] {
    for (int trial = 0; trial < trials(40); ++trial) {
      const Rows rows = echoing_rows(random);
      std::vector<VertexId> all{VertexId(0), VertexId(1), VertexId(2), VertexId(3), VertexId(4)};
      all = random.some_of(all, 2 + random.below(3));
      const bool tests_regime = random.chance(0.3);
      std::vector<std::size_t> regimes{0, 1, 2};
      if (random.chance(0.5)) regimes.erase(regimes.begin() + 1);
      const Hypothesis hypothesis{all[0], tests_regime ? VertexId(5) : all[1],
                                  std::span(all).subspan(2), regimes};
      const auto found = count_tests(rows, Regimes(3))->log_p_value(hypothesis, log_alpha);
      if (!found) continue;

      std::vector<std::size_t> given(all.begin() + 2, all.end());
      if (!tests_regime) given.push_back(5);
      std::vector<double> weights(rows.size);
      for (std::size_t row = 0; row < rows.size; ++row) {
        if (std::ranges::count(regimes, rows.columns[5][row]) > 0) weights[row] = rows.weight(row);
      }
      const double plain =
          test_independence(rows, hypothesis.first, hypothesis.second, given, weights).log_p_value;
      if (*found < log_alpha) {
        ASSERT_LE(plain, *found + 1e-9);
        ++bounded;
      } else {
        ASSERT_NEAR(*found, plain, 1e-9);
        ++exact;
      }
    }
  });
  EXPECT_GT(exact, 0);
  EXPECT_GT(bounded, 0);
}

}  // namespace
}  // namespace hyperdo::search
