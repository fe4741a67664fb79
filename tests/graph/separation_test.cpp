#include "hyperdo/graph/separation.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "hyperdo/graph/markov.hpp"
#include "hyperdo/view/independence.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

using Mask = unsigned;

Mask mask_of(VertexSpan vertices) {
  Mask mask = 0;
  for (const VertexId vertex : vertices) mask |= 1U << vertex;
  return mask;
}

std::vector<VertexId> in_mask(Mask mask) {
  std::vector<VertexId> vertices;
  for (; mask != 0; mask &= mask - 1) vertices.emplace_back(std::countr_zero(mask));
  return vertices;
}

/// The definition, on adjacency matrices: take the anterior set, marry parents, and cut.
class MoralReference {
 public:
  explicit MoralReference(const Hypergraph& graph)
      : parents(graph.vertex_count()), neighbours(graph.vertex_count()) {
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      for (const VertexId vertex : graph.head(edge)) {
        parents[vertex] |= mask_of(graph.tail(edge));
        neighbours[vertex] |= mask_of(graph.head(edge)) & ~(1U << vertex);
      }
    }
  }

  Mask anterior(Mask set) const {
    return closure(set, [&](VertexId vertex) { return parents[vertex] | neighbours[vertex]; });
  }

  bool cuts(Mask first, Mask second, Mask given) const {
    std::vector<Mask> moral(parents.size());
    const auto join = [&](Mask left, Mask right) {
      for (const VertexId vertex : in_mask(left)) moral[vertex] |= right;
      for (const VertexId vertex : in_mask(right)) moral[vertex] |= left;
    };
    for (const VertexId vertex : in_mask(anterior(first | second | given))) {
      join(1U << vertex, parents[vertex] | neighbours[vertex]);
      const Mask component = closure(1U << vertex, [&](VertexId v) { return neighbours[v]; });
      for (const VertexId member : in_mask(component)) join(parents[vertex], parents[member]);
    }
    return (closure(first, [&](VertexId vertex) { return moral[vertex] & ~given; }) & second) == 0;
  }

  std::vector<Mask> parents;
  std::vector<Mask> neighbours;

 private:
  template <class Step>
  static Mask closure(Mask set, Step step) {
    for (Mask before = 0; before != set;) {
      before = set;
      for (const VertexId vertex : in_mask(before)) set |= step(vertex);
    }
    return set;
  }
};

struct RandomQuestion {
  Hypergraph graph;
  std::vector<VertexId> first = {};
  std::vector<VertexId> second = {};
  std::vector<VertexId> given = {};
  std::vector<VertexId> forbidden = {};
};

/// Every third structure is a DAG.
template <class Check>
void for_random_questions(std::size_t structures, Check check) {
  for (std::size_t seed = 0; seed < structures; ++seed) {
    SCOPED_TRACE(seed);
    test::Generator random(seed);
    const Model model = random.model({.variables = 5 + seed % 5,
                                      .most_states = 1,
                                      .largest_block = seed % 3 == 0 ? 1U : 4U,
                                      .largest_head = 2 + seed % 2,
                                      .extra_hyperedges = seed % 4});
    for (int round = 0; round < 10; ++round) {
      RandomQuestion question{model.graph()};
      for (const VertexId vertex : random.some_of(all_variables(model), 9)) {
        if (question.first.empty() || (!question.second.empty() && random.chance(0.05))) {
          question.first.push_back(vertex);
        } else if (question.second.empty() || random.chance(0.05)) {
          question.second.push_back(vertex);
        } else if (random.chance(0.55)) {
          (random.chance(0.6) ? question.given : question.forbidden).push_back(vertex);
        }
      }
      check(question, MoralReference(model.graph()));
    }
  }
}

void expect_real_links(const Route& route, const MoralReference& reference) {
  ASSERT_EQ(route.links.size() + 1, route.vertices.size());
  for (std::size_t i = 0; i < route.links.size(); ++i) {
    VertexId from = route.vertices[i];
    VertexId to = route.vertices[i + 1];
    if (route.links[i] == Link::kBackward) std::swap(from, to);
    const auto& sources = route.links[i] == Link::kLine ? reference.neighbours : reference.parents;
    EXPECT_NE(sources[to] & (1U << from), 0U);
  }
}

void expect_open_junctions(const Route& route, const MoralReference& reference, Mask given) {
  using enum Junction::Kind;
  const auto lines = static_cast<std::size_t>(std::ranges::count(route.links, Link::kLine));
  EXPECT_EQ(route.junctions.size() + 1, std::max<std::size_t>(route.links.size() - lines, 1));
  std::vector<bool> may_be_given(route.vertices.size());
  for (const auto& [kind, first, last, opened_by] : route.junctions) {
    for (std::size_t i = first; i < last; ++i) EXPECT_EQ(route.links[i], Link::kLine);
    const std::pair ends(route.links[first - 1], route.links[last]);
    const bool collides = ends == std::pair(Link::kForward, Link::kBackward);
    ASSERT_EQ(opened_by.has_value(), collides);
    if (!collides) {
      EXPECT_EQ(kind, ends.first == ends.second ? kChain : kFork);
      continue;
    }
    EXPECT_EQ(kind, first == last ? kCollider : kComplex);
    EXPECT_NE(given & (1U << *opened_by), 0U);
    EXPECT_NE(reference.anterior(1U << *opened_by) & (1U << route.vertices[first]), 0U);
    std::fill(may_be_given.begin() + first, may_be_given.begin() + last + 1, true);
  }
  for (std::size_t i = 0; i < route.vertices.size(); ++i) {
    EXPECT_TRUE(may_be_given[i] || (given & (1U << route.vertices[i])) == 0);
  }
}

TEST(Separation, AgreesWithMoralisingAndCutting) {
  int separations = 0;
  for_random_questions(600, [&](const RandomQuestion& asked, const MoralReference& reference) {
    const auto& [graph, first, second, given, forbidden] = asked;
    const bool expected = reference.cuts(mask_of(first), mask_of(second), mask_of(given));
    separations += expected ? 1 : 0;
    EXPECT_EQ(separated(graph, first, second, given), expected);
    EXPECT_EQ(connecting_route(graph, first, second, given).has_value(), !expected);
    const Mask reached = mask_of(connected_to(graph, first, given));
    EXPECT_EQ((reached & mask_of(second)) == 0, expected);
    EXPECT_EQ(reached & (mask_of(first) | mask_of(given)), 0U);
  });
  EXPECT_THAT(separations, testing::AllOf(testing::Gt(1000), testing::Lt(5000)));
}

TEST(Separation, RoutesAreOpenAtEveryStep) {
  std::vector<int> kinds(4);
  for_random_questions(1500, [&](const RandomQuestion& asked, const MoralReference& reference) {
    const auto route = connecting_route(asked.graph, asked.first, asked.second, asked.given);
    if (!route) return;
    EXPECT_THAT(asked.first, testing::Contains(route->vertices.front()));
    EXPECT_THAT(asked.second, testing::Contains(route->vertices.back()));
    expect_real_links(*route, reference);
    expect_open_junctions(*route, reference, mask_of(asked.given));
    if (asked.graph.component_count() == asked.graph.vertex_count()) {
      EXPECT_EQ(in_mask(mask_of(route->vertices)).size(), route->vertices.size());
    }
    for (const Junction& junction : route->junctions) ++kinds[static_cast<int>(junction.kind)];
  });
  EXPECT_THAT(kinds, testing::Each(testing::Gt(10)));
}

TEST(Separation, SeparatorsAreMinimalByBruteForce) {
  for_random_questions(600, [](const RandomQuestion& asked, const MoralReference& reference) {
    const Mask first = mask_of(asked.first);
    const Mask second = mask_of(asked.second);
    const Mask required = mask_of(asked.given);
    const Mask allowed =
        ((1U << asked.graph.vertex_count()) - 1) & ~(first | second | mask_of(asked.forbidden));
    const auto found =
        minimal_separator(asked.graph, asked.first, asked.second, asked.given, asked.forbidden);
    const Mask whole = found ? mask_of(*found) : allowed;
    ASSERT_EQ(whole & ~allowed, 0U);
    ASSERT_EQ(whole & required, required);
    for (Mask subset = 0; subset <= whole; ++subset) {
      if ((subset & ~whole) != 0 || (subset & required) != required) continue;
      ASSERT_EQ(reference.cuts(first, second, subset), found && subset == whole);
    }
  });
}

TEST(Separation, MarkovStatementsAreSeparations) {
  std::size_t count = 0;
  for_random_questions(30, [&](const RandomQuestion& asked, const MoralReference& reference) {
    for (const MarkovProperty property : {MarkovProperty::kLocal, MarkovProperty::kPairwise}) {
      MarkovStatements statements(Structure(asked.graph), property);
      for (; const auto next = statements.next(); ++count) {
        EXPECT_TRUE(
            reference.cuts(mask_of(next->first), mask_of(next->second), mask_of(next->given)));
      }
    }
  });
  EXPECT_GT(count, 1000U);
}

/// Vertices are single letters here, and a set of them is a word.
std::vector<VertexId> lettered(const Hypergraph& graph, std::string_view letters) {
  std::vector<VertexId> vertices;
  for (const char letter : letters) vertices.push_back(graph.id({&letter, 1}));
  return vertices;
}

std::string route_in(std::string_view text, std::string_view ends, std::string_view given = "") {
  const Hypergraph graph = with_hidden_causes(parse_structure(text)).outline();
  const auto route = connecting_route(graph, lettered(graph, ends.substr(0, 1)),
                                      lettered(graph, ends.substr(1)), lettered(graph, given));
  return route ? to_text(graph, *route) : "separated";
}

std::vector<std::string> statements_of(std::string_view text, MarkovProperty property) {
  MarkovStatements statements(parse_structure(text), property);
  std::vector<std::string> lines;
  while (const auto next = statements.next()) {
    lines.push_back(to_text(statements.structure().outline(), *next));
  }
  return lines;
}

TEST(SlidesSeparation, AChainIsBlockedByItsMiddle) {
  EXPECT_EQ(route_in("a -> b -> c", "ac"), "a -> b -> c\n  chain     a -> b -> c");
  EXPECT_EQ(route_in("a -> b -> c", "ac", "b"), "separated");
}

TEST(SlidesSeparation, AForkIsBlockedByItsMiddle) {
  EXPECT_EQ(route_in("a <- b -> c", "ac"), "a <- b -> c\n  fork      a <- b -> c");
  EXPECT_EQ(route_in("a <- b -> c", "ac", "b"), "separated");
}

TEST(SlidesSeparation, AnImmoralityIsOpenedByItsMiddleOrADescendant) {
  const std::string_view text = "a -> b <- c; b -> d -> e";
  EXPECT_EQ(route_in(text, "ac"), "separated");
  EXPECT_EQ(route_in(text, "ac", "b"), "a -> b <- c\n  collider  a -> b <- c, opened by b");
  EXPECT_EQ(route_in(text, "ac", "e"), "a -> b <- c\n  collider  a -> b <- c, opened by e");
}

TEST(Separation, AComplexIsOpenedFromAnywhereInItsComponent) {
  EXPECT_EQ(route_in("a -> c -- d <- b; d -- e", "ab", "e"),
            "a -> c -- d <- b\n  complex   a -> c -- d <- b, opened by e");
}

TEST(Separation, SomeRoutesMustRepeatAVertex) {
  EXPECT_THAT(route_in("a -> z -- v <- p; v -> y", "ay", "z"),
              testing::StartsWith("a -> z -- v <- p -> v -> y\n"));
  EXPECT_EQ(route_in("a -> z -- v <- p; v -> y", "ay", "zp"), "separated");
}

TEST(Separation, HiddenVerticesConnectAndNeverSeparate) {
  EXPECT_THAT(route_in("a <-> b", "ab"), testing::HasSubstr("fork"));
  for (const char* text : {"a <-> b", "a <- u -> b; hidden u"}) {
    const Structure structure = parse_structure(text);
    EXPECT_FALSE(minimal_separator(structure, lettered(structure.outline(), "a"),
                                   lettered(structure.outline(), "b")));
  }
}

TEST(Separation, DescendantsFollowLinesAsWellAsArrows) {
  EXPECT_THAT(statements_of("a -> b -- c -- d", MarkovProperty::kLocal),
              testing::ElementsAre("b ⊥ d | a, c", "c ⊥ a | b, d", "d ⊥ a, b | c"));
  EXPECT_THAT(statements_of("a -> b -- c -- d", MarkovProperty::kPairwise),
              testing::ElementsAre("b ⊥ d | a, c", "c ⊥ a | b, d", "d ⊥ a | b, c"));
}

TEST(Separation, RefusesSetsThatOverlap) {
  using test::fails_with;
  EXPECT_THAT([] { route_in("a -> b", "aa"); }, fails_with<InputError>("'a'", "both sides"));
  EXPECT_THAT([] { route_in("a -> b", "ab", "b"); }, fails_with<InputError>("'b'", "conditioned"));
  EXPECT_THAT([] { connected_to(parse_structure("a").outline(), std::vector{VertexId(1)}); },
              fails_with<InputError>("no vertex number 1"));
  EXPECT_EQ(route_in("a -> b", "ab"), "a -> b");
}

TEST(Separation, HandlesALongChainIntoAWideComponent) {
  if (test::kIsSanitized) GTEST_SKIP();
  constexpr std::size_t kLength = 100'000;
  Names names;
  for (std::size_t i = 0; i < 3 * kLength; ++i) names.insert(std::to_string(i));
  std::vector<Hyperedge> edges(1);
  for (std::size_t i = 0; i < kLength; ++i) {
    edges.push_back({{VertexId(i)}, {VertexId(i + 1)}});
    edges[0].tail.emplace_back(kLength + i);
    edges[0].head.emplace_back(2 * kLength + i);
  }
  const Hypergraph graph(names, edges);
  const std::vector first{VertexId(0)};
  const std::vector parent{edges[0].tail.back()};
  const std::vector child{edges[0].head.back()};
  EXPECT_TRUE(separated(graph, first, parent));
  EXPECT_EQ(connecting_route(graph, first, parent, child)->links.size(), kLength + 2);
  EXPECT_EQ(minimal_separator(graph, first, child)->size(), 1U);
}

}  // namespace
}  // namespace hyperdo
