#include <array>

#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/helpers.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/models.hpp"
#include "support/noisy_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kNetworkFormats{Format::kBif, Format::kXdsl, Format::kNet, Format::kXmlbif};

/// Matches variables and states by name, since a file may list them in another order.
void expect_same_joint(const Model& model, const Model& read, const std::vector<Setting>& set) {
  const auto moved = [&](VertexId v, StateId state) {
    return read.setting(model.name(v), model.states(v)[state]);
  };
  Conditions conditions;
  for (const Setting& setting : set) {
    conditions.intervention.push_back(moved(setting.variable, setting.state));
  }
  const std::vector<VertexId> variables = all_variables(model);
  std::vector<VertexId> twins;
  twins.reserve(variables.size());
  for (const VertexId v : variables) twins.push_back(read.id(model.name(v)));
  const auto expected = Enumeration::of(model, {.intervention = set}).value().joint(variables);
  const auto found = Enumeration::of(read, conditions).value().joint(twins);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    std::size_t index = 0;
    for (std::size_t v = variables.size(), stride = 1; v-- > 0;) {
      const std::size_t size = model.state_count(VertexId(v));
      index += moved(VertexId(v), StateId(i / stride % size)).state * stride;
      stride *= size;
    }
    ASSERT_NEAR(static_cast<double>(found[index]), static_cast<double>(expected[i]), 1e-13);
  }
}

TEST(Export, AChainModelKeepsItsDistributionAndInterventionsOutsideComponents) {
  Generator random(1);
  int written = 0;
  for (int trial = 0; trial < trials(200); ++trial) {
    const Model model = random.model({.zeros = trial % 3 == 0 ? 0.1 : 0});
    const Format format = kNetworkFormats[trial % 4];
    std::string text;
    try {
      text = format_model(model, format);
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), HasSubstr("only zeros"));
      continue;
    }
    ++written;
    const Model read = parse_model(text, format);
    ASSERT_EQ(read.graph().component_count(), model.variable_count());
    expect_same_joint(model, read, {});
    const VertexId set(random.below(model.variable_count()));
    if (model.graph().members(model.graph().component_of(set)).size() > 1) continue;
    expect_same_joint(model, read, {{set, StateId(random.below(model.state_count(set)))}});
  }
  EXPECT_GT(written, trials(200) * 2 / 3);
}

TEST(Export, EveryFormatSaysThatInterventionsInsideComponentsAreLost) {
  const Folder folder;
  for (const char* name : {"m.bif", "m.uai", "m.xdsl", "m.net", "m.xmlbif", "m.dagitty"}) {
    EXPECT_THAT(
        save(example2(), folder.path() / name),
        testing::Contains(HasSubstr("inside components are not preserved: those on c, d, e")));
  }
}

TEST(Export, ALongComponentStaysSmallAndADenseOneIsRefused) {
  const auto grid = [](std::size_t rows, std::size_t columns) {
    Builder builder;
    for (std::size_t i = 1; i < rows * columns; ++i) {
      const std::string name = std::to_string(i);
      if (i % columns > 0) builder.add({}, {std::to_string(i - 1), name}, {9e99, 1, 1, 9e99});
      if (i >= columns) builder.add({}, {std::to_string(i - columns), name}, {2, 1, 1, 2});
    }
    return builder.model();
  };
  const Model chain = parse_model(format_model(grid(1, 500), Format::kNet), Format::kNet);
  for (std::size_t edge = 1; edge < 500; ++edge) ASSERT_EQ(table_of(chain, edge).size(), 4);
  EXPECT_THAT([&] { format_model(grid(25, 25), Format::kNet); }, fails_with<LimitError>("JSON"));
}

TEST(Export, NoisyMechanismsKeepTheirDistributionInXdsl) {
  Generator random(2);
  int kept = 0;
  for (int trial = 0; trial < trials(60); ++trial) {
    const Model model = random_noisy_model(random, {.variables = 3});
    const Model read = parse_model(format_model(model, Format::kXdsl), Format::kXdsl);
    kept += read.has_noisy() ? 1 : 0;
    expect_same_joint(by_definition(model), by_definition(read), {});
  }
  EXPECT_GT(kept, 0);
}

TEST(Export, AWideNoisyOrStaysNoisyInXdsl) {
  const Folder folder;
  EXPECT_THAT(save(noisy_or(200, .1, .3, .01), folder.path() / "m.xdsl"),
              testing::Contains(HasSubstr("the states of these were reversed: y0")));
  const Model read = load(folder.path() / "m.xdsl");
  EXPECT_EQ(read.states(read.id("y0"))[off_state(read, *noisy_edge(read, read.id("y0")))], "0");
}

TEST(Export, OddNamesSurviveXmlOrAreRefused) {
  const std::vector<std::string> names{"a b", "a_b",   "a-b", "é & <b>", "(0, 5]", "1",       "x1",
                                       "\"'", "&amp;", "]]>", "<!-- x",  "node",   "<!ENTITY"};
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  for (const std::string& name : names) {
    const VertexId child(variables.size());
    variables.push_back({name, names});
    Numbers table((child == 0 ? 1 : names.size()) * names.size());
    for (std::size_t i = 0; i < table.size(); i += names.size() + 1) table[i] = 1;
    potentials.push_back({{}, {child}, table});
    if (child > 0) potentials.back().tail = {VertexId(child - 1)};
  }
  const Model model(variables, potentials);
  for (const Format format : kNetworkFormats) {
    EXPECT_EQ(json_of(parse_model(format_model(model, format), format)), json_of(model));
  }
  const Folder folder;
  for (const char* name : {"m.xdsl", "m.net"}) {
    EXPECT_THAT(save(model, folder.path() / name), ElementsAre(HasSubstr("'a b' as a_b_2")));
  }
  for (const char* state : {" x", "x ", "a\nb", "\x01", "\uFFFF"}) {
    for (const Format format : {Format::kXdsl, Format::kXmlbif}) {
      EXPECT_THAT(
          [&] {
            format_model({{{"v", {state}}}, {}}, format);
          },
          fails_with<InputError>("variable 'v'", "rename it"));
    }
  }
}

TEST(Export, XdslListsParentsFirst) {
  const Model model = Builder().add({}, {"z"}, {.5, .5}).add({"late"}, {"z"}, {1, 2, 3, 4}).model();
  const Model read = parse_model(format_model(model, Format::kXdsl), Format::kXdsl);
  EXPECT_EQ(read.name(VertexId(0)), "late");
  expect_same_joint(model, read, {});
}

TEST(Export, DagittyTextKeepsWhatItCanAndRefusesTheRest) {
  const Folder folder;
  const auto path = folder.path() / "g.dagitty";
  const auto written = [&](std::string_view text, std::size_t notices) {
    EXPECT_EQ(save_graph(parse_structure_or_pattern(text), path).size(), notices) << text;
    return bytes_of(path);
  };
  const std::string text = R"(é -> "a \"b\""; u -> "-1"; é <-> "-1"; hidden u; w)";
  EXPECT_EQ(written(text, 0), R"(dag {
"é"
"a \"b\""
u [latent]
"-1"
w
"é" -> "a \"b\""
u -> "-1"
"é" <-> "-1"
}
)");
  EXPECT_EQ(format_structure(load_structure_file(path)), format_structure(parse_structure(text)));
  EXPECT_EQ(written("pdag { a -- b }", 0), "pdag {\na\nb\na -- b\n}\n");
  EXPECT_EQ(written("a -> b; undecided a -- b", 0), "pdag {\na\nb\na -- b\n}\n");
  EXPECT_EQ(written("a => c; b => c", 1), "dag {\na\nc\nb\na -> c\nb -> c\n}\n");
  // c depends on both parents once d is summed out.
  EXPECT_EQ(written("a -> c -- d <- b", 1),
            "dag {\na\nc\nd\nb\nc -> d\nb -> d\na -> c\nb -> c\n}\n");
  for (const char* bad :
       {"node -> a", "graph -> a", R"("a\\" -> b)", "a -- b -> c; undecided b -- c"}) {
    EXPECT_THAT([&] { written(bad, 0); }, fails_with<InputError>("dagitty cannot", ".txt"));
  }
  EXPECT_THAT([&] { load(path); }, fails_with<InputError>("no numbers"));
}

}  // namespace
}  // namespace hyperdo::test
