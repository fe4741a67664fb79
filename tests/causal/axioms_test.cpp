#include "hyperdo/causal/axioms.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/view/independence.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"

namespace hyperdo {
namespace {

using enum Verdict;
using test::Builder;

std::vector<Verdict> verdicts(const AxiomReport& report) {
  return {report.markov.verdict, report.minimal.verdict, report.faithful.verdict};
}

std::string witness_of(const AxiomReport& report, const AxiomResult& result) {
  return to_text(report.structure.outline(), result.witness.value().statement);
}

AxiomReport check_own(const Model& model, const CheckOptions& options = {}) {
  return check(Structure(model.graph()), Engine(model), options);
}

AxiomReport check_text(const std::string& text, const Builder& builder) {
  return check(parse_structure(text), Engine(builder.model()));
}

/// Adds enough lone variables to pass the exhaustive limit, and returns them as structure text.
std::string pad(Builder& builder) {
  std::string text;
  for (std::size_t i = 0; i < kMostExhaustiveVariables; ++i) {
    builder.variable("pad" + std::to_string(i));
    text += "; pad" + std::to_string(i);
  }
  return text;
}

/// a raises b and c alike; b raises d by as much as c lowers it.
Builder cancelling_paths(double imbalance = 0) {
  Builder builder;
  builder.add({}, {"a"}, {0.4, 0.6})
      .add({"a"}, {"b"}, {0.8, 0.2, 0.3, 0.7})
      .add({"a"}, {"c"}, {0.9, 0.1, 0.4, 0.6})
      .add({"b", "c"}, {"d"}, {0.5, 0.5, 0.8, 0.2, 0.2, 0.8, 0.5 - imbalance, 0.5 + imbalance});
  return builder;
}

/// By enumeration, whether P(x, y, z) P(z) = P(x, z) P(y, z) for two single binary variables.
bool is_independent(const test::Enumeration& all, const Independence& statement) {
  std::vector<VertexId> axes = statement.given;
  axes.insert(axes.end(), {statement.first[0], statement.second[0]});
  const std::vector<long double> p = all.joint(axes);
  for (std::size_t i = 0; i < p.size(); i += 4) {
    const long double diagonal = p[i] * p[i + 3];
    if (std::abs(diagonal - p[i + 1] * p[i + 2]) > 1e-13L * diagonal) return false;
  }
  return true;
}

std::vector<Independence> all_statements(std::size_t count) {
  std::vector<Independence> statements;
  for (unsigned set = 0; set < 1U << count; ++set) {
    std::vector<VertexId> in;
    std::vector<VertexId> out;
    for (VertexId vertex; vertex < count; ++vertex) {
      ((set >> vertex & 1U) != 0 ? in : out).push_back(vertex);
    }
    for (std::size_t j = 0; j < out.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) statements.push_back({{out[i]}, {out[j]}, in});
    }
  }
  return statements;
}

bool implies(const Hypergraph& graph, const Independence& statement) {
  return separated(graph, statement.first, statement.second, statement.given);
}

TEST(Axioms, SeparationIsIndependenceOnRandomModels) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::Generator(seed).model({.fewest_states = 2, .most_states = 2});
    const auto all = test::Enumeration::of(model, {});
    for (const Independence& statement : all_statements(model.variable_count())) {
      ASSERT_EQ(implies(model.graph(), statement), is_independent(*all, statement))
          << to_text(model.graph(), statement);
    }
  }
}

/// The verdicts from the definitions; minimality tries every proper subgraph.
std::vector<Verdict> plain_verdicts(const Hypergraph& graph, const test::Enumeration& all) {
  std::vector<Independence> dependent;
  bool is_faithful = true;
  for (const Independence& statement : all_statements(graph.vertex_count())) {
    if (!is_independent(all, statement)) {
      dependent.push_back(statement);
    } else if (!implies(graph, statement)) {
      is_faithful = false;
    }
  }
  const auto is_markov = [&](unsigned removed) {
    std::vector<Hyperedge> kept;
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      if ((removed >> edge & 1U) == 0) kept.push_back(graph.hyperedge(edge));
    }
    const Hypergraph subgraph(graph.names(), kept);
    return std::ranges::none_of(dependent, [&](const auto& s) { return implies(subgraph, s); });
  };
  const Verdict faithful = is_faithful ? kHolds : kFails;
  if (!is_markov(0)) return {kFails, kNotApplicable, faithful};
  for (unsigned removed = 1; removed < 1U << graph.hyperedge_count(); ++removed) {
    if (is_markov(removed)) return {kHolds, kFails, faithful};
  }
  return {kHolds, kHolds, faithful};
}

/// The model with lone variables added, so that its check is not exhaustive.
Model padded(const Model& model) {
  std::vector<Variable> variables;
  for (std::size_t i = 0; i <= kMostExhaustiveVariables; ++i) {
    const bool is_own = i < model.variable_count();
    variables.push_back({is_own ? model.name(VertexId(i)) : "pad" + std::to_string(i), {"0", "1"}});
  }
  std::vector<Potential> potentials;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    const auto [tail, head] = model.graph().hyperedge(edge);
    potentials.push_back({tail, head, {model.table(edge).begin(), model.table(edge).end()}});
  }
  return {variables, potentials};
}

TEST(Axioms, AgreeWithTheDefinitionsWithAndWithoutZeros) {
  std::vector<int> minimal_verdicts(4);
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    test::Generator random(seed);
    const test::Recipe recipe{
        .variables = 4, .fewest_states = 2, .most_states = 2, .zeros = seed % 2 == 0 ? 0 : 0.25};
    const Model model = random.model(recipe);
    const Model other = seed % 3 == 0 ? model : random.model(recipe);
    const auto all = test::Enumeration::of(model, {});
    if (!all) continue;
    const Structure structure(other.graph());
    const std::vector<Verdict> expected = plain_verdicts(shadow(structure).outline(), *all);
    EXPECT_EQ(verdicts(check(structure, Engine(model))), expected);
    ++minimal_verdicts[static_cast<int>(expected[1])];

    const AxiomReport partial = check(Structure(padded(other).graph()), Engine(padded(model)));
    EXPECT_FALSE(partial.is_exhaustive);
    for (std::size_t axiom = 0; axiom < 3; ++axiom) {
      if (expected[axiom] == kNotApplicable && partial.markov.verdict == kUndecided) continue;
      EXPECT_THAT(verdicts(partial)[axiom], testing::AnyOf(kUndecided, expected[axiom]));
    }
  }
  minimal_verdicts.erase(minimal_verdicts.begin() + static_cast<int>(kUndecided));
  EXPECT_THAT(minimal_verdicts, testing::Each(testing::Gt(10)));
}

TEST(SlidesAxioms, TwoPathsCancel) {
  Builder builder = cancelling_paths();
  for (const bool is_exhaustive : {true, false}) {
    const AxiomReport report = check_own(builder.model());
    EXPECT_EQ(report.is_exhaustive, is_exhaustive);
    EXPECT_EQ(verdicts(report), (std::vector{kHolds, kHolds, kFails}));
    EXPECT_EQ(witness_of(report, report.faithful), "a ⊥ d");
    pad(builder);
  }
}

TEST(Axioms, TheToleranceDecidesWhatNearlyCancels) {
  const Model model = cancelling_paths(1e-7).model();
  EXPECT_EQ(check_own(model).faithful.verdict, kHolds);
  EXPECT_EQ(check_own(model, {.tolerance = 1e-6}).faithful.verdict, kFails);
  EXPECT_THAT([&] { check_own(model, {.tolerance = 1}); }, test::fails_with<InputError>("less"));
}

TEST(SlidesAxioms, AnArrowWithoutEffectIsNotMinimal) {
  Builder builder;
  builder.add({"a"}, {"b"}, {0.8, 0.2, 0.3, 0.7}).add({"b"}, {"c"}, {0.9, 0.1, 0.4, 0.6});
  const std::string text = "a -> b -> c; a -> c";
  const AxiomReport small = check_text(text, builder);
  const AxiomReport large = check_text(text + pad(builder), builder);
  for (const AxiomReport& report : {small, large}) {
    EXPECT_EQ(verdicts(report), (std::vector{kHolds, kFails, kFails}));
    EXPECT_THAT(to_text(report), testing::HasSubstr("a -> c can be removed"));
    EXPECT_EQ(witness_of(report, report.minimal), "a ⊥ c | b");
  }
}

TEST(Axioms, WithZerosTheLocalPropertyIsNotEnough) {
  // Four copies of one coin: each is independent of the far pair, given its neighbour.
  Builder builder;
  builder.add({"a"}, {"b"}, {1, 0, 0, 1}).add({"b"}, {"c"}, {1, 0, 0, 1});
  builder.add({"c"}, {"d"}, {1, 0, 0, 1});
  const std::string text = "a -- b; c -- d";
  const AxiomReport small = check_text(text, builder);
  const AxiomReport large = check_text(text + pad(builder), builder);
  for (const AxiomReport& report : {small, large}) {
    EXPECT_EQ(report.markov.verdict, kFails);
    EXPECT_THAT(report.markov.witness->statement.given, testing::IsEmpty());
    EXPECT_EQ(report.markov.witness->dependence, 1);
  }
}

TEST(Axioms, DependenceInARareContextCounts) {
  Builder builder;
  builder.add({}, {"z"}, {1, 1e-30}).add({"z"}, {"a", "b"}, {1, 1, 1, 1, 3, 1, 1, 3});
  const AxiomReport report = check_text("a <- z -> b", builder);
  EXPECT_EQ(witness_of(report, report.markov), "a ⊥ b | z");
  EXPECT_NEAR(report.markov.witness->dependence, 0.5, 1e-12);
}

TEST(Axioms, SumsOutWhatTheStructureLacksOrHides) {
  const AxiomReport report = check_text("b <-> c", cancelling_paths());
  EXPECT_EQ(verdicts(report), (std::vector{kHolds, kHolds, kHolds}));
  EXPECT_THAT(report.summed_out, testing::ElementsAre("a", "d"));
  EXPECT_EQ(check_text("b; c", cancelling_paths()).markov.verdict, kFails);
  EXPECT_EQ(check_text("b", cancelling_paths()).tested, 0U);
  EXPECT_THAT([] { check_text("a -> q", cancelling_paths()); },
              test::fails_with<InputError>("'q'", "hidden"));
}

TEST(Axioms, RefusesAModelWithoutADistribution) {
  Builder builder;
  builder.add({"a"}, {"b"}, {1, 1, 0, 0});
  EXPECT_THROW(check_own(builder.model()), NoAnswerError);
  pad(builder);
  EXPECT_THROW(check_own(builder.model(), {.max_statements = 0}), NoAnswerError);
}

}  // namespace
}  // namespace hyperdo
