#include "hyperdo/graph/equivalence.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "graph/small_graphs.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using testing::ElementsAre;

std::vector<std::vector<unsigned>> sorted_paths(const Complexes& complexes) {
  std::vector<std::vector<unsigned>> paths;
  paths.reserve(complexes.paths.size());
  for (const Complex& path : complexes.paths) paths.emplace_back(path.begin(), path.end());
  std::sort(paths.begin(), paths.end());
  return paths;
}

/// The verdict must be `expected`, and a witness must be true of the two graphs.
void expect_verdict(const SmallGraph& first, const SmallGraph& second, bool expected) {
  const Equivalence found = markov_equivalent(first.structure(), second.structure());
  ASSERT_EQ(static_cast<bool>(found), expected);
  if (expected) return;
  const Witness::Statement said = found.witness->separation.value();
  unsigned given = 0;
  for (const std::string& name : said.given) given |= 1U << std::stoul(name);
  EXPECT_EQ(first.separated(std::stoi(said.x), std::stoi(said.y), given), said.holds_in_first);
  EXPECT_NE(second.separated(std::stoi(said.x), std::stoi(said.y), given), said.holds_in_first);

  std::vector<unsigned> path;
  for (const std::string& name : found.witness->vertices) path.push_back(std::stoi(name));
  if (path.front() > path.back()) std::ranges::reverse(path);
  const auto has_it = [&](const SmallGraph& graph) {
    return found.witness->kind == Witness::Kind::kAdjacency
               ? graph.adjacent(path[0], path[1])
               : std::ranges::count(graph.complexes(), path) == 1;
  };
  EXPECT_EQ(has_it(first), found.witness->is_in_first);
  EXPECT_NE(has_it(second), found.witness->is_in_first);
}

/// The graph with an edge undirected wherever the members differ.
SmallGraph union_of(const std::vector<SmallGraph>& members) {
  SmallGraph all = members[0];
  for (const SmallGraph& member : members) {
    for (unsigned v = 0; v < all.size; ++v) all.to[v] |= member.to[v];
  }
  return all;
}

/// For each pair, a letter: adjacent, or else the set of common children.
std::string skeleton_and_immoralities(const SmallGraph& dag) {
  std::string key;
  for (unsigned a = 0; a < dag.size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      key += dag.adjacent(a, b) ? '-' : static_cast<char>('A' + (dag.to[a] & dag.to[b]));
    }
  }
  return key;
}

TEST(MarkovClasses, OfChainGraphsAreThoseOfTheirSeparations) {
  for (const auto [size, graph_count, class_count] :
       {std::array{2U, 4U, 2U}, {3, 50, 11}, {4, 1688, 200}}) {
    const std::vector<SmallGraph> graphs = all_small_graphs(size, true);
    std::map<std::string, std::vector<SmallGraph>> classes;
    for (const SmallGraph& graph : graphs) classes[graph.separations()].push_back(graph);
    EXPECT_EQ(graphs.size(), graph_count);
    EXPECT_EQ(classes.size(), class_count);

    for (const auto& [separations, members] : classes) {
      std::vector<SmallGraph> dags = members;
      std::erase_if(dags, [](const SmallGraph& g) { return !g.statements().lines.empty(); });
      const Structure first = members[0].structure();
      for (const SmallGraph& member : members) {
        const Structure structure = member.structure();
        ASSERT_TRUE(markov_equivalent(first, structure));
        ASSERT_EQ(SmallGraph::of(largest_chain_graph(structure)), union_of(members));
        const std::optional<Pattern> pattern = cpdag(structure);
        ASSERT_EQ(pattern.has_value(), !dags.empty());
        ASSERT_TRUE(!pattern || SmallGraph::of(*pattern) == union_of(dags));
      }
    }
  }
}

constexpr std::size_t kClassStride = test::kIsSanitized ? 20 : 1;

TEST(MarkovClasses, OfDagsHaveThePublishedCounts) {
  for (const auto [size, graph_count, class_count] :
       {std::array{3U, 25U, 11U}, {4, 543, 185}, {5, 29281, 8782}}) {
    const std::vector<SmallGraph> dags = all_small_graphs(size, false);
    std::map<std::string, std::vector<SmallGraph>> classes;
    for (const SmallGraph& dag : dags) classes[skeleton_and_immoralities(dag)].push_back(dag);
    EXPECT_EQ(dags.size(), graph_count);
    EXPECT_EQ(classes.size(), class_count);
    std::size_t index = 0;
    for (const auto& [key, members] : classes) {
      if (size == 5 && index++ % kClassStride != 0) continue;
      const SmallGraph expected = union_of(members);
      ASSERT_EQ(count_dags(expected.pattern()), std::to_string(members.size()));
      for (const SmallGraph& dag : members) {
        ASSERT_EQ(SmallGraph::of(cpdag(dag.structure()).value()), expected);
      }
    }
  }
}

TEST(MarkovEquivalence, IsEqualityOfSeparationsWithATrueWitness) {
  Generator random(1);
  std::set<bool> verdicts;
  for (int round = 0; round < 300; ++round) {
    const SmallGraph first = random_small_graph(random, 5 + (round % 2), 0.6);
    SmallGraph second = first;
    for (int change = 0; change < 12; ++change) {
      SmallGraph changed = second;
      const std::size_t a = random.below(first.size);
      const std::size_t b = (a + 1 + random.below(first.size - 1)) % first.size;
      changed.to[a] ^= 1U << b;
      const bool keeps_skeleton = changed.adjacent(a, b) == first.adjacent(a, b);
      if ((keeps_skeleton || round % 8 == 0) && changed.is_chain_graph()) second = changed;
    }
    const bool expected = first.separations() == second.separations();
    verdicts.insert(expected);
    expect_verdict(first, second, expected);
  }
  EXPECT_EQ(verdicts.size(), 2);
}

TEST(Complexes, AreThoseOfTheDefinition) {
  Generator random(2);
  std::size_t longest = 0;
  for (int round = 0; round < 400; ++round) {
    const SmallGraph graph = random_small_graph(random, 6 + (round % 7), 0.75);
    const Structure structure = graph.structure();
    const auto expected = graph.complexes();
    ASSERT_EQ(sorted_paths(minimal_complexes(structure)), expected);
    ASSERT_EQ(sorted_paths(immoralities(structure)), graph.complexes(false));
    const SmallGraph largest = SmallGraph::of(largest_chain_graph(structure));
    ASSERT_EQ(largest.complexes(), expected);
    expect_verdict(graph, largest, true);
    EXPECT_EQ(minimal_complexes(structure, 2).is_complete, expected.size() <= 2);
    for (const auto& path : expected) longest = std::max(longest, path.size());
  }
  EXPECT_GE(longest, 6);
}

TEST(MarkovEquivalence, MatchesVerticesByName) {
  const Structure chain = parse_structure("a -> b -> c");
  EXPECT_TRUE(markov_equivalent(chain, parse_structure("b -> c; b -> a")));
  EXPECT_FALSE(markov_equivalent(chain, parse_structure("b -> a -> c")));
  const Witness witness =
      markov_equivalent(chain, parse_structure("a -> b -> c; d")).witness.value();
  EXPECT_EQ(witness.kind, Witness::Kind::kVertex);
  EXPECT_FALSE(witness.is_in_first);
  EXPECT_THAT(witness.vertices, ElementsAre("d"));
}

TEST(MarkovEquivalence, RefusesHiddenCauses) {
  const Structure plain = parse_structure("a; b");
  for (const char* text : {"a <-> b", "a <- u -> b; hidden u"}) {
    const Structure hidden = parse_structure(text);
    const auto refused = fails_with<InputError>("every vertex observed");
    EXPECT_THAT([&] { markov_equivalent(plain, hidden); }, refused);
    EXPECT_THAT([&] { factorisation_equivalent(hidden, plain); }, refused);
    EXPECT_THAT([&] { cpdag(hidden); }, refused);
    EXPECT_THAT([&] { largest_chain_graph(hidden); }, refused);
    EXPECT_THAT([&] { minimal_complexes(hidden); }, refused);
  }
}

}  // namespace
}  // namespace hyperdo::test
