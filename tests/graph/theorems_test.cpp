#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "graph/small_graphs.hpp"
#include "hyperdo/graph/derived.hpp"
#include "hyperdo/graph/equivalence.hpp"
#include "hyperdo/graph/procedures.hpp"
#include "support/enumerator.hpp"

namespace hyperdo::test {
namespace {

using Targets = std::vector<VertexId>;

unsigned bits_of(std::span<const VertexId> vertices) {
  unsigned bits = 0;
  for (const VertexId vertex : vertices) bits |= 1U << vertex;
  return bits;
}

/// A random positive distribution on binary variables that factorises by `structure`, after the
/// targets are set. It is over the others, in order; bit i of the index is the i-th of them.
std::vector<long double> random_joint(Generator& random, const Structure& structure,
                                      const Targets& targets) {
  const Hypergraph graph = structure.hypergraph();
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  Conditions conditions;
  Targets others;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    variables.push_back({graph.name(vertex), {"0", "1"}});
    potentials.push_back({{}, {vertex}, {1, 0.2 + random.uniform()}});
    if (((bits_of(targets) >> vertex) & 1U) == 0) {
      others.insert(others.begin(), vertex);
    } else {
      conditions.intervention.push_back({vertex, StateId(random.below(2))});
    }
  }
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    std::vector<double> table(1U << graph.scope(edge).size());
    for (double& entry : table) entry = std::exp(3 * random.uniform());
    potentials.push_back({graph.hyperedge(edge).tail, graph.hyperedge(edge).head, table});
  }
  return Enumeration::of(Model(variables, potentials), conditions).value().joint(others);
}

/// Equations 2 and 3: the joint is the product of the components' conditionals, and the log of each
/// has no interaction that meets the component and lies in none of its hyperedges.
bool factorises(const std::vector<long double>& joint, const Structure& structure) {
  constexpr long double kRounding = 1e-10;
  const Hypergraph graph = structure.hypergraph();
  const auto margin = [&](unsigned kept) {
    std::vector<long double> sums(joint.size());
    for (unsigned x = 0; x < joint.size(); ++x) sums[x & kept] += joint[x];
    return sums;
  };
  std::vector<long double> rest = joint;
  for (ComponentId component; component < graph.component_count(); ++component) {
    const unsigned members = bits_of(graph.members(component));
    const unsigned parents = bits_of(graph.parents(component));
    const auto above = margin(members | parents);
    const auto below = margin(parents);
    std::vector<long double> terms(joint.size());
    for (unsigned x = 0; x < joint.size(); ++x) {
      terms[x] = std::log(above[x & (members | parents)] / below[x & parents]);
      rest[x] /= std::exp(terms[x]);
    }
    for (unsigned bit = 1; bit < joint.size(); bit *= 2) {
      for (unsigned x = 0; x < joint.size(); ++x) terms[x] -= (x & bit) != 0 ? terms[x ^ bit] : 0;
    }
    for (unsigned set = 0; set < joint.size(); ++set) {
      if ((set & members) == 0 || std::has_single_bit(set) || std::abs(terms[set]) < kRounding) {
        continue;
      }
      const auto holds = [&](HyperedgeId edge) { return (set & ~bits_of(graph.scope(edge))) == 0; };
      if (std::ranges::none_of(graph.hyperedges(component), holds)) return false;
    }
  }
  return std::ranges::all_of(rest, [&](long double r) { return std::abs(r - 1) < kRounding; });
}

/// Whether what each gives under the intervention factorises by what is left of the other.
bool share_distributions(Generator& random, const Structure& first, const Structure& second,
                         const Targets& targets) {
  const auto fits = [&](const Structure& from, const Structure& to) {
    const bool is_graph = to.statements().hyperedges.empty();
    return factorises(
        random_joint(random, from, targets),
        intervene(to, targets, is_graph ? Procedure::kDeletion : Procedure::kShrinking));
  };
  return fits(first, second) && fits(second, first);
}

void expect_alike(Generator& random, const Structure& first, const Structure& second,
                  const Targets& targets) {
  SCOPED_TRACE(format_structure(first) + "\nand\n" + format_structure(second));
  EXPECT_TRUE(factorisation_equivalent(first, second, targets, targets));
  EXPECT_TRUE(share_distributions(random, first, second, targets));
}

Targets random_targets(Generator& random) {
  return random.some_of({VertexId(0), VertexId(1), VertexId(2), VertexId(3), VertexId(4)},
                        1 + random.below(2));
}

/// Random parts of the canonical hyperedges of `graph`.
Structure hypergraph_within(Generator& random, const SmallGraph& graph) {
  const Hypergraph canonical = graph.structure().hypergraph();
  Statements said{canonical.names()};
  for (HyperedgeId edge; edge < canonical.hyperedge_count(); ++edge) {
    for (int copy = 0; copy < 2; ++copy) {
      const auto [tail, head] = canonical.hyperedge(edge);
      said.hyperedges.push_back(
          {random.some_of(tail, random.below(4)), random.some_of(head, 1 + random.below(3))});
    }
  }
  return Structure(said);
}

TEST(Theorem1, GraphsThatDifferOnlyAtTheTargetsShareTheirDistributions) {
  Generator random(11);
  std::set<bool> verdicts;
  for (int round = 0; round < 150; ++round) {
    const SmallGraph first = random_small_graph(random, 5, 0.5);
    const Targets targets = random_targets(random);
    SmallGraph second = first;
    bool is_same = true;
    for (int change = 0; change < 3; ++change) {
      SmallGraph changed = second;
      const std::size_t a = random.below(5);
      changed.to[a] ^= 1U << ((a + 1 + random.below(4)) % 5);
      if (changed.is_chain_graph()) second = changed;
    }
    for (unsigned v = 0; v < 5; ++v) {
      const unsigned free = ~bits_of(targets);
      is_same &= ((free >> v) & 1U) == 0 || ((first.to[v] ^ second.to[v]) & free) == 0;
    }
    verdicts.insert(is_same);
    const Structure one = first.structure();
    const Structure two = second.structure();
    ASSERT_EQ(static_cast<bool>(factorisation_equivalent(one, two, targets, targets)), is_same);
    // Definition 3 agrees with Definition 2.
    const Equivalence third =
        factorisation_equivalent(canonical_hypergraph(one), two, targets, targets);
    ASSERT_EQ(static_cast<bool>(third), is_same);
    if (is_same) expect_alike(random, one, two, targets);
  }
  EXPECT_EQ(verdicts.size(), 2);
}

TEST(Theorem3, EquivalentHypergraphsShareTheirDistributions) {
  Generator random(13);
  std::set<bool> verdicts;
  for (int round = 0; round < 150; ++round) {
    const SmallGraph graph = random_small_graph(random, 5, 0.5);
    const Structure first = hypergraph_within(random, graph);
    const Structure second = hypergraph_within(random, graph);
    const Targets targets = random_targets(random);
    const bool is_same = !factorisation_equivalent(first, second, targets, targets).witness;
    verdicts.insert(is_same);
    // Parts of one graph have no edge reversed, so here the converse holds too.
    ASSERT_EQ(share_distributions(random, first, second, targets), is_same)
        << format_structure(first) << "\nand\n"
        << format_structure(second);
  }
  EXPECT_EQ(verdicts.size(), 2);
}

TEST(Theorem2, RedirectingAGraphKeepsItsFactorisation) {
  Generator random(12);
  for (int round = 0; round < 50; ++round) {
    const Structure graph = random_small_graph(random, 6, 0.6).structure();
    const Targets targets = random_targets(random);
    expect_alike(random, graph, intervene(graph, targets, Procedure::kGraph), targets);
  }
}

TEST(Theorem4, RedirectingAHypergraphKeepsItsFactorisation) {
  Generator random(14);
  for (int round = 0; round < 50; ++round) {
    const Structure graph = hypergraph_within(random, random_small_graph(random, 6, 0.6));
    const Targets targets = random_targets(random);
    expect_alike(random, graph, intervene(graph, targets, Procedure::kHypergraph), targets);
  }
}

TEST(Figure4, CommutesUpToDefinition3) {
  Generator random(15);
  for (int round = 0; round < 50; ++round) {
    const Structure graph = random_small_graph(random, 6, 0.6).structure();
    const Targets targets = random_targets(random);
    const Structure by_graph = canonical_hypergraph(intervene(graph, targets, Procedure::kGraph));
    const Structure by_hypergraph = intervene(graph, targets, Procedure::kHypergraph);
    expect_alike(random, by_graph, by_hypergraph, targets);
    const Structure deleted = intervene(graph, targets, Procedure::kDeletion);
    expect_alike(random, deleted, intervene(graph, targets, Procedure::kShrinking), {});
    EXPECT_TRUE(factorisation_equivalent(by_hypergraph, deleted, targets, {}));
  }
}

TEST(Figure4, DoesNotCommuteEdgeForEdge) {
  const Structure graph = parse_structure("a -> d; c -- d");
  const Targets c{graph.outline().id("c")};
  const Witness witness = factorisation_equivalent(intervene(graph, c, Procedure::kGraph),
                                                   intervene(graph, c, Procedure::kHypergraph))
                              .witness.value();
  EXPECT_TRUE(witness.is_in_first);
  EXPECT_THAT(witness.vertices, testing::ElementsAre("a", "c", "d"));
  EXPECT_EQ(witness.tail_size, 2);
}

TEST(Definition3, IsAppliedToAFixedPoint) {
  const Structure first = parse_structure("a => b; a, b => c; b => c; => d, e");
  const Targets a{first.outline().id("a")};
  EXPECT_TRUE(factorisation_equivalent(first, parse_structure("e -- d; b -> c"), a));
  EXPECT_EQ(factorisation_equivalent(first, parse_structure("e -- d; c -> b"), a).witness->kind,
            Witness::Kind::kHyperedge);
}

}  // namespace
}  // namespace hyperdo::test
