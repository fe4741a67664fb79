#include "hyperdo/graph/pattern.hpp"

#include <gmock/gmock.h>

#include <set>

#include "graph/small_graphs.hpp"
#include "support/errors.hpp"

namespace hyperdo::test {
namespace {

/// Reads lines as unknown directions.
Pattern pattern_of(std::string_view text) {
  const Statements said = parse_structure(text).statements();
  return {said.vertices, said.arrows, said.lines};
}

std::set<SmallGraph> extensions_by_trial(const SmallGraph& pattern) {
  const auto immoral = pattern.complexes(false);
  const std::vector<Edge> open = pattern.statements().lines;
  std::set<SmallGraph> dags;
  for (unsigned choice = 0; choice < 1U << open.size(); ++choice) {
    SmallGraph dag = pattern;
    for (std::size_t i = 0; i < open.size(); ++i) {
      auto [a, b] = open[i];
      if (((choice >> i) & 1U) != 0) std::swap(a, b);
      dag.to[a] &= ~(1U << b);
    }
    if (dag.is_chain_graph() && dag.complexes(false) == immoral) dags.insert(dag);
  }
  return dags;
}

std::multiset<SmallGraph> listed_dags(const Pattern& pattern) {
  std::multiset<SmallGraph> dags;
  for (DagLister lister(pattern); const auto dag = lister.next();)
    dags.insert(SmallGraph::of(*dag));
  return dags;
}

/// Each new vertex is joined to part of an earlier clique.
SmallGraph random_chordal_graph(Generator& random, unsigned size) {
  SmallGraph graph{size};
  std::vector<unsigned> cliques{1};
  for (unsigned v = 1; v < size; ++v) {
    unsigned clique = cliques[random.below(cliques.size())];
    for (unsigned u = 0; u < v; ++u) {
      if (random.chance(0.2)) clique &= ~(1U << u);
      if (((clique >> u) & 1U) == 0) continue;
      graph.add(u, v);
      graph.add(v, u);
    }
    cliques.push_back(clique | 1U << v);
  }
  return graph;
}

/// The orientations of a chordal graph on `left`: each connected part picks its one source, and
/// only the edges within a distance from the source can stay open.
unsigned long long count_by_sources(const SmallGraph& graph, unsigned left) {
  if (left == 0) return 1;
  const unsigned part = graph.reach(left & -left, ~left);
  unsigned long long sum = 0;
  for (unsigned source = 0; source < graph.size; ++source) {
    if (((part >> source) & 1U) == 0) continue;
    SmallGraph rooted{graph.size};
    for (unsigned v = 0; v < graph.size; ++v) {
      if (((part >> v) & 1U) != 0) rooted.to[v] = graph.to[v] & part & ~(1U << source);
    }
    SmallGraph open =
        SmallGraph::of(graph.size, {}, apply_meek_rules(rooted.pattern()).undirected());
    unsigned touched = 0;
    for (unsigned v = 0; v < graph.size; ++v) touched |= open.to[v];
    sum += count_by_sources(open, touched);
  }
  return sum * count_by_sources(graph, left & ~part);
}

TEST(Pattern, AgreesWithTryingEveryOrientation) {
  Generator random(3);
  std::set<std::size_t> counts;
  for (int round = 0; round < 500; ++round) {
    const unsigned size = 4 + (round % 4);
    SmallGraph graph = random_small_graph(random, size, 0);
    const SmallGraph essential = SmallGraph::of(cpdag(graph.structure()).value());
    // Even rounds give a CPDAG with background knowledge, and odd ones need have no extension.
    for (int open = 0, tries = 0; open < 8 && tries < 60; ++tries) {
      const std::size_t a = random.below(size);
      const std::size_t b = random.below(size);
      if (!graph.arrow(a, b) || (round % 2 == 0 && !essential.line(a, b))) continue;
      graph.add(b, a);
      ++open;
    }
    const std::set<SmallGraph> dags = extensions_by_trial(graph);
    const Pattern pattern = graph.pattern();
    counts.insert(dags.size());
    ASSERT_EQ(is_extendable(pattern), !dags.empty());
    ASSERT_EQ(count_dags(pattern), std::to_string(dags.size()));
    ASSERT_TRUE(std::ranges::equal(listed_dags(pattern), dags));
    if (dags.empty()) continue;
    ASSERT_TRUE(dags.contains(SmallGraph::of(dag_extension(pattern))));
    SmallGraph agreed{size};
    for (const SmallGraph& dag : dags) {
      for (unsigned v = 0; v < size; ++v) agreed.to[v] |= dag.to[v];
    }
    ASSERT_EQ(SmallGraph::of(apply_meek_rules(pattern)), agreed);
  }
  EXPECT_TRUE(counts.contains(0));
  EXPECT_GT(counts.size(), 15);
}

TEST(Pattern, CliquePickingAgreesWithPickingSources) {
  Generator random(4);
  for (int round = 0; round < 70; ++round) {
    const SmallGraph graph = random_chordal_graph(random, 6 + (round % 7));
    ASSERT_EQ(count_dags(graph.pattern()),
              std::to_string(count_by_sources(graph, (1U << graph.size) - 1)));
  }
}

TEST(Pattern, CountsAPathATriangleAndACollider) {
  const auto count = [](const char* text) { return count_dags(*cpdag(parse_structure(text))); };
  EXPECT_EQ(count("a -> b -> c -> d"), "4");
  EXPECT_EQ(count("a -> b -> c; a -> c"), "6");
  EXPECT_EQ(count("a -> b <- c"), "1");
}

TEST(Pattern, NoDagExtendsAChordlessCycle) {
  const Pattern cycle = pattern_of("a -- b -- c -- d -- a; d -- e");
  const auto refused = fails_with<NoAnswerError>("no DAG extends it", "a, b, c, d makes");
  EXPECT_THAT([&] { dag_extension(cycle); }, refused);
  EXPECT_THAT([&] { apply_meek_rules(cycle); }, refused);
}

TEST(Pattern, ChecksItsEdges) {
  const Names names = pattern_of("a; b").names();
  const Edge ab{VertexId(0), VertexId(1)};
  const Edge ba{VertexId(1), VertexId(0)};
  EXPECT_THAT(Pattern(names, {}, {ba, ab}).undirected(), testing::ElementsAre(ab));
  const auto refuses = [&](const std::vector<Edge>& arrows, const char* why) {
    EXPECT_THAT([&] { return Pattern(names, arrows, {ab}); }, fails_with<InputError>(why));
  };
  refuses({ba}, "'a' and 'b' have two different edges");
  refuses({{ab.first, ab.first}}, "itself");
  refuses({{ab.first, VertexId(2)}}, "past the 2 vertices");
}

}  // namespace
}  // namespace hyperdo::test
