#include <gtest/gtest.h>

#include <set>

#include "hyperdo/analysis/effect_report.hpp"
#include "hyperdo/graph/local_orientations.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/sampled_tables.hpp"

namespace hyperdo::test {
namespace {

Model random_binary_network(Generator& random, std::size_t size) {
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  for (VertexId vertex; vertex < size; ++vertex) {
    variables.push_back({"v" + std::to_string(vertex), {"0", "1"}});
    Potential& added = potentials.emplace_back(Potential{{}, {vertex}, {}});
    for (VertexId parent; parent < vertex; ++parent) {
      if (random.chance(0.55)) added.tail.push_back(parent);
    }
    while (added.table.size() < 2U << added.tail.size())
      added.table.push_back(0.1 + random.uniform());
  }
  return {variables, potentials};
}

/// The network's CPDAG, with some of its true arrows added as background knowledge.
Pattern partly_known(const Model& network, Generator& random) {
  const Pattern whole = required_cpdag(Structure(network.graph()));
  std::vector<Edge> arrows(whole.arrows().begin(), whole.arrows().end());
  std::vector<Edge> undirected;
  for (const Edge edge : whole.undirected())
    (random.chance(0.15) ? arrows : undirected).push_back(edge);
  return {whole.names(), arrows, undirected};
}

/// The expectation in the DAG that has the network's distribution, all by enumeration.
double expectation_in_dag(const Structure& dag, const Model& network, const Conditions& conditions,
                          VertexId outcome) {
  const Enumeration joint = Enumeration::of(network, {}).value();
  std::vector<Potential> potentials;
  for (const VertexId vertex : all_variables(network)) {
    std::vector<VertexId> family = dag.outline().parents(dag.outline().component_of(vertex));
    potentials.push_back({family, {vertex}, {}});
    family.push_back(vertex);
    const std::vector<long double> table = joint.joint(family);
    potentials.back().table.assign(table.begin(), table.end());
  }
  const auto after = Enumeration::of({variables_of(network), potentials}, conditions).value();
  return static_cast<double>(after.joint({&outcome, 1})[1]);
}

TEST(PatternEffects, EqualThoseOfEveryListedDag) {
  Generator random(4);
  int undetermined = 0;
  for (int trial = 0; trial < 80; ++trial) {
    const Model network = random_binary_network(random, 5);
    const Pattern pattern = partly_known(network, random);
    const std::vector<VertexId> picked = random.some_of(all_variables(network), 4);
    Experiment experiment{{{picked[0], StateId(1)}}};
    add_treatment(experiment, network, picked[1]);
    if (trial % 2 == 0) add_treatment(experiment, network, picked[2]);
    if (trial % 3 == 0) experiment.given = {{picked[3], StateId(0)}};
    const EffectReport report = report_effect(Engine(network), pattern, experiment);

    std::set<const PossibleEffect*> met;
    std::vector<double> values;
    DagLister lister(pattern);
    while (const std::optional<Structure> dag = lister.next()) {
      const auto fits = [&](const PossibleEffect& effect) {
        return std::ranges::all_of(effect.orientation, [&](Edge arrow) {
          return std::ranges::count(dag->statements().arrows, arrow) == 1;
        });
      };
      ASSERT_EQ(std::ranges::count_if(report.effects, fits), 1) << trial;
      const PossibleEffect& own = *std::ranges::find_if(report.effects, fits);
      met.insert(&own);
      values.push_back(expectation_in_dag(*dag, network, experiment.arms()[0], picked[0]));
      ASSERT_NEAR(own.contrast.value.treated, values.back(), 1e-12) << trial;
    }
    EXPECT_EQ(met.size(), report.effects.size());
    EXPECT_NEAR(report.range().upper.treated, std::ranges::max(values), 1e-12);
    EXPECT_EQ(report.is_determined, std::ranges::max(values) - std::ranges::min(values) < 1e-10);
    undetermined += report.is_determined ? 0 : 1;
  }
  EXPECT_GT(undetermined, 10);
}

TEST(PatternEffects, FromDataEqualThoseFromAnyFittedDag) {
  Generator random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const Model network = random_binary_network(random, 4);
    const Pattern pattern = partly_known(network, random);
    Dataset table = empty_table(network);
    add_samples(table, network, 200, random);
    const DataSource data = source_of(table);
    Experiment experiment{{{VertexId(trial % 4), StateId(1)}}};
    add_treatment(experiment, network, VertexId((trial + 1) % 4));
    const EffectReport found = report_effect(read_study(pattern, data), experiment);
    const EffectReport expected =
        report_effect(Engine(fit(dag_extension(pattern), data)), pattern, experiment);
    EXPECT_EQ(found.is_determined, expected.is_determined);
    ASSERT_EQ(found.effects.size(), expected.effects.size());
    for (std::size_t i = 0; i < found.effects.size(); ++i) {
      EXPECT_NEAR(found.effects[i].contrast.value.difference,
                  expected.effects[i].contrast.value.difference, 1e-12);
    }
  }
}

TEST(LocalOrientations, ListNoDags) {
  std::string text = "pdag { hub -- {a b c}";
  for (int i = 0; i < 100; ++i) text += " x" + std::to_string(i) + " -- y" + std::to_string(i);
  const Pattern pattern = std::get<Pattern>(parse_structure_or_pattern(text + " }"));
  EXPECT_EQ(local_orientations(pattern, std::vector{VertexId(0)}).size(), 4);
}

TEST(PatternText, ReadsBackAndIsNoStructure) {
  const auto pattern =
      std::get<Pattern>(parse_structure_or_pattern("pdag { w; \"a b\" -- node; -1 -> node }"));
  const std::string text = format_pattern(pattern);
  EXPECT_EQ(text, "pdag {\n  w\n  \"a b\"\n  node\n  -1\n  -1 -> node\n  \"a b\" -- node\n}");
  EXPECT_EQ(format_pattern(std::get<Pattern>(parse_structure_or_pattern(text))), text);
  EXPECT_THAT([&] { parse_structure(text); }, fails_with<InputError>("unknown direction"));
  EXPECT_TRUE(std::holds_alternative<Structure>(parse_structure_or_pattern("a -- b")));
  EXPECT_THAT([] { parse_structure_or_pattern("pdag { a -- b <-> c }"); },
              fails_with<InputError>("no hidden causes"));
}

}  // namespace
}  // namespace hyperdo::test
