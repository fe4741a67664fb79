#include "hyperdo/graph/hypergraph.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "hyperdo/graph/redirection.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using testing::ElementsAre;

std::vector<VertexId> ids(std::string_view letters) {
  std::vector<VertexId> vertices;
  for (const char letter : letters) vertices.emplace_back(letter - 'a');
  return vertices;
}

Names letters() {
  Names names;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) names.insert(name);
  return names;
}

/// Each hyperedge is the letters of its tail and of its head.
Hypergraph graph_of(const std::vector<std::pair<const char*, const char*>>& edges) {
  std::vector<Hyperedge> hyperedges;
  hyperedges.reserve(edges.size());
  for (const auto& [tail, head] : edges) hyperedges.push_back({ids(tail), ids(head)});
  return {letters(), hyperedges};
}

std::vector<std::string> edges_of(const Hypergraph& graph) {
  std::vector<std::string> edges;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    edges.push_back(describe(graph.names(), graph.hyperedge(edge)));
  }
  return edges;
}

TEST(Hypergraph, FindsComponentsAndPutsParentsFirst) {
  const Hypergraph graph = graph_of({{"e", "ca"}, {"de", "bc"}, {"a", "f"}});
  const ComponentId component = graph.component_of(graph.id("b"));
  EXPECT_EQ(graph.component_count(), 6);
  EXPECT_EQ(listed(graph.names(), graph.members(component)), "a, b, c");
  EXPECT_EQ(graph.parents(component), ids("de"));
  EXPECT_EQ(graph.hyperedges(component).size(), 2);
  EXPECT_LT(graph.component_of(graph.id("e")), component);
  EXPECT_GT(graph.component_of(graph.id("f")), component);
}

TEST(Hypergraph, NamesTheHyperedgeAtFault) {
  EXPECT_THAT(([] {
                graph_of({{"a", "b"}, {"ab", ""}});
              }),
              fails_with<InputError>("hyperedge 2 (a, b =>) has an empty head"));
  EXPECT_THAT(([] { graph_of({{"ab", "b"}}); }), fails_with<InputError>("lists 'b' twice"));
  EXPECT_THAT(([] {
                graph_of({{"z", "a"}});
              }),
              fails_with<InputError>("hyperedge 1", "past the 8"));
  EXPECT_THAT([] { graph_of({}).id("C"); }, fails_with<InputError>("did you mean 'c'?"));
  EXPECT_THAT([] { intervene(graph_of({}), ids("z")); }, fails_with<InputError>("past the 8"));
}

TEST(Hypergraph, PrintsAPartiallyDirectedCycleVertexByVertex) {
  EXPECT_THAT(([] {
                graph_of({{"a", "b"}, {"b", "c"}, {"c", "a"}});
              }),
              fails_with<InputError>("cycle: a -> b -> c -> a."));
  EXPECT_THAT(([] {
                graph_of({{"a", "b"}, {"", "bc"}, {"c", "d"}, {"", "dea"}});
              }),
              fails_with<InputError>("cycle: a -> b -- c -> d -- a."));
  EXPECT_THAT(([] {
                graph_of({{"a", "b"}, {"", "ab"}});
              }),
              fails_with<InputError>("cycle: a -> b -- a."));
}

TEST(Redirection, FollowsExample2) {
  const Hypergraph graph = example2().graph();
  EXPECT_THAT(edges_of(intervene(graph, ids("c"))),
              ElementsAre("=> a", "=> b", "a, c => d", "a, b => d, e"));
  const Hypergraph split = intervene(graph, ids("ad"));
  EXPECT_THAT(edges_of(split), ElementsAre("=> b", "a, d => c", "a, b, d => e"));
  EXPECT_EQ(split.component_count(), 5);
}

/// Heads lie within one block of a shuffled order, and tails before it.
Hypergraph random_hypergraph(std::mt19937& random) {
  std::vector<VertexId> order = ids("abcdefgh");
  std::shuffle(order.begin(), order.end(), random);
  const std::size_t block = 1 + random() % 4;
  std::vector<Hyperedge> hyperedges(random() % 10);
  for (auto& [tail, head] : hyperedges) {
    const std::size_t chosen = random() % order.size();
    for (std::size_t i = 0; i < order.size() && i / block <= chosen / block; ++i) {
      if (i == chosen || random() % 3 == 0) {
        (i / block == chosen / block ? head : tail).push_back(order[i]);
      }
    }
  }
  return {letters(), hyperedges};
}

TEST(Redirection, AnteriorComponentsAreThoseOfTheRedirectedHypergraph) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Hypergraph graph = random_hypergraph(random);
    std::vector<VertexId> intervened;
    std::vector<VertexId> seeds;
    for (const VertexId vertex : ids("abcdefgh")) {
      if (random() % 4 == 0) intervened.push_back(vertex);
      if (random() % 4 == 0) seeds.push_back(vertex);
    }
    const std::vector<bool> flags = flags_of(graph, intervened);
    const Hypergraph redirected = intervene(graph, intervened);

    std::set<ComponentId> expected;
    for (const VertexId seed : seeds) expected.insert(redirected.component_of(seed));
    for (std::size_t i = redirected.component_count(); i-- > 0;) {
      if (!expected.contains(ComponentId(i))) continue;
      for (const VertexId parent : redirected.parents(ComponentId(i))) {
        expected.insert(redirected.component_of(parent));
      }
    }
    for (const VertexId vertex : intervened) expected.erase(redirected.component_of(vertex));

    const Components found = anterior_components(graph, seeds, flags);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const ComponentId component = redirected.component_of(found.members[i].front());
      ASSERT_EQ(expected.erase(component), 1);
      ASSERT_TRUE(std::ranges::is_permutation(found.members[i], redirected.members(component)));
      ASSERT_TRUE(std::ranges::is_permutation(
          found.hyperedges[i], redirected.hyperedges(component), {},
          [&](HyperedgeId edge) { return redirect(graph, edge, flags); },
          [&](HyperedgeId edge) { return redirected.hyperedge(edge); }));
      for (const VertexId parent : redirected.parents(component)) {
        ASSERT_FALSE(expected.contains(redirected.component_of(parent))) << "a parent comes later";
      }
    }
    ASSERT_TRUE(expected.empty());
  }
}

TEST(Hypergraph, AChainOfAMillionVerticesNeedsNoDeepStack) {
  if (test::kIsSanitized) GTEST_SKIP();
  constexpr std::size_t kCount = 1'000'000;
  Names names;
  std::vector<Hyperedge> hyperedges;
  for (std::size_t i = 0; i < kCount; ++i) {
    names.insert(std::to_string(i));
    if (i > 0) hyperedges.push_back({{VertexId(i)}, {VertexId(i - 1)}});
  }
  const Hypergraph graph(std::move(names), hyperedges);
  EXPECT_EQ(graph.component_of(VertexId(0)), kCount - 1);
  EXPECT_EQ(anterior_components(graph, ids("a"), flags_of(graph, {})).size(), kCount);
}

}  // namespace
}  // namespace hyperdo::test
