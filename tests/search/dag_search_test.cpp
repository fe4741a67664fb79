#include "search/dag_search.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "hyperdo/core/parallel.hpp"
#include "search/best_dag.hpp"
#include "search/copies.hpp"
#include "search/count_score.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/simd.hpp"
#include "support/trials.hpp"

namespace hyperdo::search {
namespace {

using test::Generator;
using test::trials;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr VertexId kFirst(0);
constexpr VertexId kSecond(1);
constexpr VertexId kThird(2);

Names numbered(std::size_t count) {
  Names names;
  for (std::size_t i = 0; i < count; ++i) names.insert("v" + std::to_string(i));
  return names;
}

Dag random_dag(std::size_t count, Generator& random) {
  std::vector<VertexId> order;
  for (VertexId v; v < count; ++v) order.push_back(v);
  order = random.some_of(order, count);
  Dag dag(count);
  for (std::size_t i = 1; i < count; ++i) {
    dag[order[i]] = random.some_of({order.begin(), order.begin() + i}, 1 + random.below(2));
    std::ranges::sort(dag[order[i]]);
  }
  return dag;
}

/// Each child mostly takes the state of one of its parents, so every edge is clear.
Rows rows_from(const Dag& dag, std::size_t size, Generator& random) {
  Rows rows{size, {dag.size(), std::vector<Code>(size)}, std::vector<std::size_t>(dag.size(), 3)};
  for (const VertexId v : topological_order(dag)) {
    for (std::size_t row = 0; row < size; ++row) {
      rows.columns[v][row] = dag[v].empty() || random.chance(0.3)
                                 ? random.below(3)
                                 : rows.columns[dag[v][random.below(dag[v].size())]][row];
    }
  }
  return rows;
}

/// The textbook formulas.
double plain_score(const Rows& rows, const Regimes& regimes, Criterion criterion, VertexId child,
                   const Parents& parents) {
  std::map<std::vector<Code>, std::map<Code, double>> counts;
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (regimes.size() > 1 && std::ranges::count(regimes[rows.columns.back()[row]], child))
      continue;
    std::vector<Code> setting;
    for (const VertexId parent : parents) setting.push_back(rows.columns[parent][row]);
    counts[setting][rows.columns[child][row]] += rows.weight(row);
  }
  double settings = 1;
  for (const VertexId parent : parents) settings *= static_cast<double>(rows.state_counts[parent]);
  const auto states = static_cast<double>(rows.state_counts[child]);
  const double share = 2.5 / settings;
  double bic = -settings * (states - 1) * std::log(total_weight(rows)) / 2;
  double bdeu = 0;
  for (const auto& [setting, of_child] : counts) {
    double total = 0;
    for (const auto& [state, count] : of_child) total += count;
    bdeu += std::lgamma(share) - std::lgamma(share + total);
    for (const auto& [state, count] : of_child) {
      bic += count * std::log(count / total);
      bdeu += std::lgamma(share / states + count) - std::lgamma(share / states);
    }
  }
  return criterion == Criterion::kBic ? bic : bdeu;
}

Rows skewed_rows(std::size_t variables, bool has_regimes, Generator& random) {
  Rows rows{2 + random.below(700)};
  for (std::size_t v = 0; v < variables + (has_regimes ? 1 : 0); ++v) {
    const std::size_t states = v == variables ? 3 : 2 + random.below(v == 1 ? 90 : 4);
    rows.state_counts.push_back(states);
    for (Code& code : rows.columns.emplace_back(rows.size)) {
      code = random.chance(0.8) ? 0 : random.below(states);
    }
  }
  if (random.chance(0.3)) rows.weights.resize(rows.size);
  for (double& weight : rows.weights) weight = 0.6 + random.uniform();
  return rows;
}

TEST(CountScore, AgreesWithTheFormulasOnEveryNeighbour) {
  test::on_each_simd_target([] {
    for (int seed = 0; seed < trials(30); ++seed) {
      Generator random(seed);
      const Regimes regimes = seed % 3 ? Regimes(1) : Regimes{{}, {kFirst}, {kFirst, kThird}};
      const Rows rows = skewed_rows(6, regimes.size() > 1, random);
      const Criterion criterion = seed % 2 ? Criterion::kBic : Criterion::kBdeu;
      const auto score = count_score(rows, regimes, criterion, 2.5);
      const Dag dag = random_dag(6, random);
      const VertexId child(random.below(3));
      const Neighbourhood near = score->around(child, dag[child]);
      EXPECT_NEAR(near.score, plain_score(rows, regimes, criterion, child, dag[child]), 1e-7);
      for (VertexId v; v < 6; ++v) {
        if (v == child) continue;
        EXPECT_NEAR(near.score + near.gains[v],
                    plain_score(rows, regimes, criterion, child, toggled(dag[child], v)), 1e-7);
      }
    }
  });
}

using Marks = std::pair<std::vector<Edge>, std::vector<Edge>>;

Marks marks_of(const Dag& dag, const Regimes& regimes = Regimes(1)) {
  const Pattern pattern = class_of(dag, regimes, numbered(dag.size()), Knowledge(dag.size()));
  return {{pattern.arrows().begin(), pattern.arrows().end()},
          {pattern.undirected().begin(), pattern.undirected().end()}};
}

Dag learned(const Rows& rows, const DagOptions& options = {}) {
  const std::size_t count = rows.columns.size();
  return best_dag(rows, Regimes(1), numbered(count), Knowledge(count), options);
}

TEST(BestDag, RecoversTheClassWithAnyThreads) {
  for (int seed = 0; seed < trials(10); ++seed) {
    Generator random(seed);
    const Dag truth = random_dag(9, random);
    const Rows rows = rows_from(truth, 8000, random);
    const Dag found = learned(rows);
    const Dag climbed = learned(rows, {.searches_orders = false});
    EXPECT_EQ(marks_of(found), marks_of(truth)) << seed;
    set_threads(1);
    EXPECT_EQ(learned(rows), found);
    EXPECT_EQ(learned(rows, {.searches_orders = false}), climbed);
    set_threads(0);
  }
}

TEST(BestDag, UsesRowsWithMissingCells) {
  int wrong = 0;
  for (int seed = 0; seed < trials(5); ++seed) {
    Generator random(seed);
    const Dag truth = random_dag(7, random);
    Rows rows = rows_from(truth, 10000, random);
    for (std::size_t row = 0; row < rows.size; ++row) {  // No row is complete.
      for (int i = 0; i < 2; ++i) rows.columns[random.below(7)][row] = kMissingCode;
    }
    wrong += marks_of(learned(seed % 2 == 0 ? rows : count(rows))) != marks_of(truth);
  }
  EXPECT_LE(wrong, trials(5) / 5);
}

TEST(BestDag, TakesCountsAsRows) {
  Generator random(4);
  const Dag truth = random_dag(4, random);
  EXPECT_EQ(marks_of(learned(count(rows_from(truth, 5000, random)))), marks_of(truth));
}

void expect_respected(const Dag& dag, const Knowledge& knowledge) {
  std::vector<Edge> arrows;
  for (VertexId to; to < dag.size(); ++to) {
    for (const VertexId from : dag[to]) {
      EXPECT_TRUE(knowledge.allows(from, to));
      arrows.push_back({from, to});
    }
    for (const VertexId other : knowledge.required(to)) {
      EXPECT_EQ(std::ranges::count(dag[to], other) + std::ranges::count(dag[other], to), 1);
    }
  }
  EXPECT_NO_THROW(Structure(Statements{numbered(dag.size()), arrows}));
}

TEST(BestDag, RespectsKnowledgeThatTheDataContradict) {
  for (int seed = 0; seed < trials(60); ++seed) {
    Generator random(seed);
    const Rows rows = rows_from(random_dag(7, random), 500, random);
    const Dag believed = random_dag(7, random);
    Knowledge knowledge(7);
    for (VertexId to; to < 7; ++to) {
      for (VertexId from; from < 7; ++from) {
        if (std::ranges::count(believed[to], from) == 0) {
          if (random.chance(0.3)) knowledge.forbid(from, to);
        } else if (random.chance(0.5)) {
          knowledge.require_adjacency(from, to);
        }
      }
    }
    expect_respected(
        best_dag(rows, Regimes(1), numbered(7), knowledge, {.searches_orders = seed % 2 == 0}),
        knowledge);
  }
}

TEST(Knowledge, NamesWhatContradictsItself) {
  Knowledge knowledge(3);
  for (VertexId v; v < 3; ++v) {
    knowledge.require_adjacency(v, VertexId((v + 1) % 3));
    knowledge.forbid(VertexId((v + 1) % 3), v);
  }
  const auto order = [&] { knowledge.order(numbered(3)); };
  EXPECT_THAT(order, test::fails_with<InputError>("cycle"));
  knowledge.forbid(kFirst, kSecond);
  EXPECT_THAT(order, test::fails_with<InputError>("is required, but"));
}

TEST(BestDag, TakesADirectionFromInterventionsAlone) {
  Generator random(2);
  Rows rows = rows_from({{kSecond}, {}}, 2000, random);
  EXPECT_THAT(marks_of(learned(rows)).first, IsEmpty());

  const Regimes regimes{{}, {kFirst}};
  rows.state_counts.push_back(2);
  rows.columns.emplace_back(rows.size);
  for (std::size_t row = 0; row < 500; ++row) {
    rows.columns[0][row] = random.below(3);
    rows.columns[2][row] = 1;
  }
  const Dag found = best_dag(rows, regimes, numbered(2), Knowledge(2), {});
  EXPECT_THAT(marks_of(found, regimes).first, ElementsAre(Edge{kSecond, kFirst}));
}

TEST(Copies, LeaveTheOriginalItsParentsInHillClimbing) {
  Generator random(5);
  Rows rows = rows_from({{}, {}, {kFirst, kSecond}, {}}, 2000, random);
  rows.columns[3] = rows.columns[2];
  Knowledge knowledge(4);
  attach_copies(rows, Regimes(1), knowledge);
  const Dag found =
      best_dag(rows, Regimes(1), numbered(4), knowledge, {.searches_orders = false, .tabu = 0});
  EXPECT_EQ(found, (Dag{{}, {}, {kFirst, kSecond}, {kThird}}));
}

TEST(Copies, GetOneEdge) {
  Generator random(3);
  Rows rows = rows_from({{}, {}, {kFirst}}, 1000, random);
  for (std::size_t row = 0; row < rows.size; ++row) rows.columns[1][row] = 2 - rows.columns[0][row];
  Knowledge knowledge(3);
  EXPECT_THAT(attach_copies(rows, Regimes(1), knowledge), ElementsAre(Edge{kFirst, kSecond}));
  EXPECT_THAT(marks_of(best_dag(rows, Regimes(1), numbered(3), knowledge, {})).second,
              ElementsAre(Edge{kFirst, kSecond}, Edge{kFirst, kThird}));
}

}  // namespace
}  // namespace hyperdo::search
