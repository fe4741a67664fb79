#include "hyperdo/analysis/network.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <map>
#include <random>

#include "analysis/network_layout.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/model/tied.hpp"
#include "hyperdo/view/network.hpp"
#include "support/errors.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

using test::fails_with;
using TextRows = std::vector<std::vector<std::string>>;

/// An empty cell is missing.
DataSource text_table(std::vector<std::string> names, const TextRows& rows) {
  Dataset table{std::move(names), {}, {rows.size()}};
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    Names states;
    std::vector<Code>& codes = table.rows.columns.emplace_back();
    for (const auto& row : rows) {
      codes.push_back(row[column].empty() ? kMissingCode : states.insert(row[column]).first);
    }
    table.states.emplace_back(states.all().begin(), states.all().end());
    table.rows.state_counts.push_back(states.size());
  }
  return source_of(std::move(table));
}

DataSource tie_table(const TextRows& rows) { return text_table({"from", "to"}, rows); }

/// Degrees 2, 2, 3, 1 and 0, in groups of three and two.
NetworkTables five_units(bool has_cut_tie = true) {
  TextRows ties{{"p", "q"}, {"q", "r"}, {"r", "s"}};
  if (has_cut_tie) ties.push_back({"r", "p"});
  return {.units = text_table(
              {"id", "home", "w"},
              {{"p", "x", "0"}, {"q", "y", "1"}, {"r", "y", ""}, {"s", "x", "1"}, {"t", "x", "0"}}),
          .ties = tie_table(ties)};
}

/// Each kind of term, with values.
constexpr std::array kUnitTemplates{
    "=> l = 0.2; mean(l) -- l = 1; => a = -0.5; l => a = 1; => y = -0.3; a => y = -1; "
    "mean(a) => y = -1.5; mean(l) => y = 1; w => y = 0.5; mean(y) -- y = 1.2",
    "y: 0, 1, 2; => a = 0; => y = 0.1, -0.4; a => y = 0.7, -1; any(a in home) => y = -1, 0.5; "
    "any(y in home) -- y = 0.9, 0.4; sum(y) -- y = 0.5, -0.3, 0.2",
    "=> a = 0.3; => y = -1; a -- y = 1; mean(a) -- y = -1.4; sum(y in home) -- y = 1.5",
    "=> a = 0.3; => y = -1; a => y = 1; any(a) => y = 0.4; a, any(a) => y = -2; "
    "mean(y) -- y = 0.3; a => y, mean(y) = 1"};

double exact_chance(const Engine& engine, const std::string& id, const Conditions& conditions) {
  const VertexId target = engine.model().id("y[" + id + "]");
  return engine.marginals({&target, 1}, conditions).of(0)[1];
}

/// The mean chance of y=1 when each unit is treated at random, but for its `own` treatment.
double exact_under_policy(const UnitNetwork& network, double share, std::optional<int> own = {}) {
  const Engine engine(network.model());
  double sum = 0;
  for (const std::string& id : network.ids()) {
    Conditions conditions;
    for (const std::string& other : network.ids()) {
      const double p = own && other == id ? *own : share;
      conditions.policy.push_back({{}, {engine.model().id("a[" + other + "]")}, {1 - p, p}});
    }
    sum += exact_chance(engine, id, conditions);
  }
  return sum / static_cast<double>(network.ids().size());
}

NetworkQuestion question_on(const UnitNetwork& network, std::optional<double> share) {
  return {.outcome = network.labels().setting("y", "1"),
          .treatment = network.labels().setting("a", "1"),
          .share = share,
          .precision = 0.2 / std::sqrt(test::trials(200))};
}

void expect_estimate(const NetworkEstimate& estimate, double exact) {
  EXPECT_NEAR(estimate.value, exact, 4 * estimate.error) << estimate.name;
}

TEST(Network, PolicyEffectsAreThoseOfTheExactEngine) {
  for (const char* text : kUnitTemplates) {
    SCOPED_TRACE(text);
    const UnitNetwork network(text, five_units());
    NetworkQuestion question = question_on(network, 0.7);
    question.baseline = 0.2;
    const NetworkEffects effects = network.effects(question);
    EXPECT_TRUE(effects.is_precise);
    const double untreated = exact_under_policy(network, 0.7, 0);
    expect_estimate(effects["untreated"], untreated);
    expect_estimate(effects["direct"], exact_under_policy(network, 0.7, 1) - untreated);
    expect_estimate(effects["spillover"], untreated - exact_under_policy(network, 0.2, 0));
    expect_estimate(effects["overall"],
                    exact_under_policy(network, 0.7) - exact_under_policy(network, 0.2));
  }
}

TEST(Network, NamedUnitsAndCutTiesAreThoseOfTheExactEngine) {
  for (const char* text : kUnitTemplates) {
    SCOPED_TRACE(text);
    const UnitNetwork network(text, five_units());
    NetworkQuestion question = question_on(network, {});
    question.units = {"q"};
    question.cut = tie_table({{"p", "r"}});
    const NetworkEffects effects = network.effects(question);
    const Engine before(network.model());
    const Engine after(UnitNetwork(text, five_units(false)).model());
    const auto change = [&](const std::string& id) {
      return exact_chance(after, id, {{after.model().setting("a[q]", "1")}}) -
             exact_chance(before, id, {{before.model().setting("a[q]", "0")}});
    };
    const double marked = change("p") + change("q") + change("r");
    expect_estimate(effects["named"], marked / 3);
    expect_estimate(effects["others"], (change("s") + change("t")) / 2);
    expect_estimate(effects["cases"], marked + change("s") + change("t"));
  }
}

TEST(Network, FeaturesGiveTheModelsConditionals) {
  std::mt19937 random(1);
  for (const char* text : kUnitTemplates) {
    SCOPED_TRACE(text);
    const networks::Template unit = networks::parse_template(text, "");
    const networks::Layout layout(unit, read_population(unit, five_units(), {}));
    const Engine engine(UnitNetwork(text, five_units()).model());
    std::vector<double> parameters;
    parameters.reserve(layout.given.size());
    for (const auto& value : layout.given) parameters.push_back(value.value_or(NAN));
    std::vector<Code> cells = layout.population.cells;
    for (VertexId v; v < cells.size(); ++v) {
      if (cells[v] == kMissingCode) cells[v] = random() % engine.model().state_count(v);
    }
    const VertexId y = layout.labels.id("y");
    for (networks::Unit i = 0; i < 5; ++i) {
      const VertexId target(layout.vertex(y, i));
      Conditions rest;
      for (VertexId v; v < cells.size(); ++v) {
        if (v != target) rest.given.push_back({v, StateId(cells[v])});
      }
      std::vector<networks::Feature> features;
      ASSERT_TRUE(networks::FeatureReader(layout, layout.ties(), {cells}).append(y, i, features));
      std::vector<double> found(layout.size(y));
      conditional(features, parameters, found, 0);
      EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-6),
                                            engine.marginals({&target, 1}, rest).probabilities));
    }
  }
}

TEST(Network, MeansDivideByTheDegreeAlongArrowsAndByTheAverageDegreeAlongLines) {
  const Model model =
      UnitNetwork("=> a = 0; => y = 0; mean(a) => y = 3; mean(y) -- y = 5", five_units()).model();
  std::map<std::string, double> logs;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    logs[describe(model.graph().names(), model.graph().hyperedge(edge))] =
        std::log(model.table(edge).back());
  }
  EXPECT_NEAR(logs.at("a[s] => y[r]"), 1, 1e-12);
  EXPECT_NEAR(logs.at("a[r] => y[s]"), 3, 1e-12);
  EXPECT_NEAR(logs.at("=> y[r], y[s]"), 2.5, 1e-12);
  EXPECT_NEAR(logs.at("=> y[p], y[r]"), 2, 1e-12);
  EXPECT_EQ(logs.size(), 5 + 5 + 8 + 4);
}

TEST(Network, TheModelFileKeepsTheTies) {
  const Model model = UnitNetwork(kUnitTemplates[1], five_units()).model();
  const std::string text = format_model(model, Format::kJson);
  const Model loaded = parse_model(text, Format::kJson);
  ASSERT_NE(loaded.tying(), nullptr);
  EXPECT_EQ(loaded.tying()->tables.size(), 8);
  EXPECT_EQ(format_model(loaded, Format::kJson), text);
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    EXPECT_THAT(loaded.table(edge), testing::ElementsAreArray(model.table(edge)));
  }
}

TEST(Network, BadTiedFilesAreRefused) {
  const auto load_with = [](const std::string& shared, const std::string& use) {
    return [=] {
      parse_model(
          R"({"format": "hyperdo", "version": 1, "variables": [{"name": "a", "states": ["0", "1"]}],
                      "shared": [)" +
              shared + R"(], "hyperedges": [{"tail": [], "head": ["a"], )" + use + "}]}",
          Format::kJson);
    };
  };
  const std::string table = R"({"name": "t", "table": [1, 1e-200]})";
  EXPECT_NO_THROW(load_with(table, R"("shared": "t")")());
  EXPECT_THAT(load_with(table, R"("shared": "u")"), fails_with<InputError>(":2:", "'u'"));
  EXPECT_THAT(load_with(table, R"("shared": "t", "weight": 2)"), fails_with<InputError>("range"));
  EXPECT_THAT(load_with(table, R"("shared": "t", "weight": "2")"),
              fails_with<InputError>("number"));
  EXPECT_THAT(load_with(table + "," + table, R"("shared": "t")"),
              fails_with<InputError>("named 't'"));
  EXPECT_THAT(load_with(R"({"name": "t", "table": [1]})", R"("shared": "t")"),
              fails_with<InputError>("needs 2"));
}

/// A ring with chords, and a table of units drawn from the template.
NetworkTables simulated_ring(const std::string& text, std::size_t units,
                             std::size_t missing_every = 0) {
  TextRows ties;
  for (std::size_t i = 0; i < units; ++i) {
    ties.push_back({std::to_string(i), std::to_string((i + 1) % units)});
    if (i % 3 == 0) ties.push_back({std::to_string(i), std::to_string((i * 7 + 5) % units)});
  }
  NetworkTables tables{.ties = tie_table(ties)};
  const UnitNetwork truth(text, tables);
  Dataset table = truth.sample(3);
  for (std::size_t i = 0; missing_every > 0 && i < units; i += missing_every) {
    table.rows.columns[i % table.names.size()][i] = kMissingCode;
  }
  table.names.emplace_back("id");
  table.states.emplace_back(truth.ids().begin(), truth.ids().end());
  std::vector<Code>& ids = table.rows.columns.emplace_back();
  for (std::size_t i = 0; i < units; ++i) ids.push_back(i);
  tables.units = source_of(std::move(table));
  return tables;
}

constexpr const char* kRingTruth =
    "=> a = 0; => y = -0.5; a => y = -1; mean(a) => y = -0.8; mean(y) -- y = 1.5";

TEST(Network, IntervalsHoldTheParametersAndEffects) {
  const NetworkTables tables = simulated_ring(kRingTruth, test::trials(1500), 23);
  const UnitNetwork truth(kRingTruth, tables);
  for (const bool uses_coding : {false, true}) {
    const UnitNetwork fitted("=> a; a, mean(a) -> y; mean(y) -- y", tables, {uses_coding, 39});
    for (std::size_t p = 0; p < 5; ++p) {
      const NetworkParameter& found = fitted.summary().parameters.at(p);
      const double width = found.upper.value_or(HUGE_VAL) - found.lower.value_or(-HUGE_VAL);
      EXPECT_NEAR(found.estimate.value_or(NAN),
                  truth.summary().parameters[p].estimate.value_or(NAN), width)
          << found.term;
      if (test::trials(10) == 10) {
        EXPECT_LT(width, uses_coding ? 3 : 1.5) << found.term;
      }
    }
    if (uses_coding) continue;
    const NetworkEstimate found = fitted.effects(question_on(fitted, 0.5))["overall"];
    const double actual = truth.effects(question_on(truth, 0.5))["overall"].value;
    EXPECT_LT(found.lower.value_or(1), actual);
    EXPECT_GT(found.upper.value_or(-1), actual);
  }
}

TEST(Network, ResultsDoNotDependOnTheThreads) {
  const NetworkTables tables = simulated_ring(kRingTruth, 60);
  const auto report = [&](std::size_t count) {
    set_threads(count);
    const UnitNetwork fitted("a -> y; mean(y) -- y", tables, {.bootstrap = 19, .level = 0.9});
    return to_json(fitted.summary(), fitted.effects(question_on(fitted, 0.5)));
  };
  const std::string alone = report(1);
  EXPECT_EQ(report(0), alone);
}

TEST(Network, WhatTheDataLeaveOpenGetsNoNumber) {
  // b copies a; no unit with c has y; and all units with d are alone.
  TextRows units;
  TextRows ties;
  for (int i = 0; i < 60; ++i) {
    const std::string a = std::to_string(i % 2);
    const bool c = i % 5 == 0;
    units.push_back({std::to_string(i), a, a, c ? "1" : "0", i >= 50 ? "1" : "0",
                     !c && i % 3 == 0 ? "1" : "0"});
    if (i < 49) ties.push_back({std::to_string(i), std::to_string(i + 1)});
  }
  const UnitNetwork network("c: 0, 1; y: 0, 1; a => y; b => y; c => y; d => y; mean(d) => y",
                            {text_table({"id", "a", "b", "c", "d", "y"}, units), tie_table(ties)});
  std::vector<std::string> open;
  for (const NetworkParameter& parameter : network.summary().parameters) {
    if (!parameter.estimate) open.push_back(parameter.term);
  }
  EXPECT_THAT(open,
              testing::ElementsAre("a=1 => y=1", "b=1 => y=1", "c=1 => y=1", "mean(d=1) => y=1"));
  EXPECT_THAT([&] { network.effects(question_on(network, 0.5)); },
              fails_with<NoAnswerError>("'a=1 => y=1'"));
  EXPECT_THAT([&] { network.model(); }, fails_with<NoAnswerError>("do not determine"));
}

TEST(Network, SlowFeedbackIsGivenTimeToMix) {
  const UnitNetwork network("=> a = 0; => y = -4.4; a => y = 0.8; sum(y in home) -- y = 4",
                            five_units());
  NetworkQuestion question = question_on(network, 0.7);
  question.precision *= 2;
  expect_estimate(network.effects(question)["average"], exact_under_policy(network, 0.7));
}

TEST(Network, FeedbackThatDoesNotMixIsAFailure) {
  const UnitNetwork network("=> a = 0; => y = -30; a => y = 0.1; sum(y in home) -- y = 30",
                            five_units());
  EXPECT_THAT([&] { network.effects(question_on(network, 0.5)); },
              fails_with<NoAnswerError>("not mixed", "'y'"));
}

TEST(Network, ArrowsWithinAUnitStandForTheirInteractions) {
  const auto terms = [](const std::string& text) {
    const networks::Template unit = networks::parse_template(text, "");
    std::vector<std::string> names;
    names.reserve(unit.terms.size());
    for (const networks::Term& term : unit.terms) names.push_back(term_name(unit, term));
    return names;
  };
  EXPECT_THAT(terms("a, b, mean(a) -> y"),
              testing::ElementsAre("=> y", "a => y", "b => y", "a, b => y", "mean(a) => y"));
  EXPECT_THAT(terms("a => y; y <- b = 1e-3\ny -- SUM(y in \"a b\")"),
              testing::ElementsAre("=> y", "a => y", "b => y", "sum(y in \"a b\") -- y"));
}

TEST(Network, BadTemplatesNameTheFault) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "no variable"},
           {"a -> y\nmean(y) -> y", "<text>:2:1: 'y' cannot be its own cause"},
           {"a -> y; mean(y) -> a", "cycle"},
           {"a -> mean(y)", "own variables"},
           {"median(a) -> y", "mean(x), sum(x) or any(x)"},
           {"any(y) -- y", "no joint distribution"},
           {"mean(a), mean(w) => y", "one variable of other units"},
           {"w, a -> y = 1", "one edge"},
           {"=> y = 1; => y = 2", "already has a value"},
           {"=> y = 0,5", "needs 1"},
           {"=> y = x", "log odds"},
           {"y -- y", "twice"},
           {"a <-> y", "hidden"},
           {"mean(w in school) -> w2", "no column is named"}}) {
    const std::string& unit = text;
    EXPECT_THAT([&] { UnitNetwork(unit, five_units()); }, fails_with<InputError>(message));
  }
}

}  // namespace
}  // namespace hyperdo
