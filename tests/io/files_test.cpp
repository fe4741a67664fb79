#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <numeric>

#include "hyperdo/model/gaussian.hpp"
#include "io/disk.hpp"
#include "io/helpers.hpp"
#include "io/utf8.hpp"
#include "support/models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kFormats{Format::kJson, Format::kBif, Format::kUai,
                              Format::kXdsl, Format::kNet, Format::kXmlbif};

std::vector<Variable> numbered(std::size_t count, std::size_t states) {
  std::vector<Variable> variables(count);
  for (std::size_t i = 0; i < count; ++i) {
    variables[i].name = std::to_string(i);
    for (std::size_t k = 0; k < states; ++k) variables[i].states.push_back(std::to_string(k));
  }
  return variables;
}

TEST(Files, TheExtensionNamesTheFormatAndTheCompression) {
  const Folder folder;
  for (const char* name : {"m.json", "m.JSON.GZ", "m.v2.bif", "m.bif.gz", "m.XDSL.gz", "m.net",
                           "m.xmlbif", "m.bifxml", "m.xml"}) {
    EXPECT_THAT(save(probe(), folder.path() / name), ElementsAre());
    EXPECT_EQ(json_of(load(folder.path() / name)), json_of(probe()));
  }
  EXPECT_EQ(bytes_of(folder.path() / "m.json"), json_of(probe()));
  EXPECT_EQ(bytes_of(folder.path() / "m.bif.gz").substr(0, 2), "\x1F\x8B");
  EXPECT_THAT(save(probe(), folder.path() / "m.uai"), ElementsAre(HasSubstr("UAI has no names")));
  EXPECT_EQ(format_named(".Bif"), Format::kBif);
  EXPECT_THAT([] { format_named("dne"); }, fails_with<InputError>("json, bif, uai"));
  EXPECT_THAT([] { load("m.gz"); }, fails_with<InputError>("m.gz", ".json, .bif, .uai"));
  EXPECT_THAT([] { load("absent.bif"); }, fails_with<InputError>("cannot read absent.bif"));
}

TEST(Files, RefusesGzipThatIsCutShortDamagedOrTooLarge) {
  const Folder folder;
  const fs::path path = folder.path() / "m.bif.gz";
  save(probe(), path);
  std::string bytes = bytes_of(path);
  for (std::size_t size = 2; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { load(folder.file("cut.bif.gz", bytes.substr(0, size))); },
                fails_with<InputError>("cut short"));
  }
  bytes[bytes.size() - 6] ^= 1;  // The checksum.
  EXPECT_THAT([&] { load(folder.file("bad.bif.gz", bytes)); }, fails_with<InputError>("damaged"));
  write_file(path, std::string(300'000, ' '), true);
  EXPECT_EQ(read_file(path, {}, 300'000).size(), 300'000);
  EXPECT_THAT([&] { read_file(path, {}, 200'000); }, fails_with<LimitError>("more than 200 kB"));
}

TEST(Files, ReadsGzipThatIsLargeEnoughToBeMeasuredFirst) {
  const Folder folder;
  std::string text;
  for (int i = 0; i < 3500; ++i) text += std::to_string(i) + std::string(10'000, ' ');
  write_file(folder.path() / "large.gz", text, true);
  EXPECT_TRUE(read_file(folder.path() / "large.gz") == text);
}

TEST(Files, AFailedSaveLeavesTheOldFileAndNothingElse) {
  const Folder folder;
  const fs::path path = folder.file("m.bif", "old");
  EXPECT_THROW(save({{}, {}}, path), InputError);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full_disk{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  EXPECT_THAT([&] { save(probe(), path); }, fails_with<InputError>("cannot write", "m.bif"));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, SavingKeepsLinksAndPermissions) {
  const Folder folder;
  const fs::path path = folder.file("m.json", "old");
  fs::permissions(path, fs::perms::owner_all);
  fs::create_symlink(path, folder.path() / "link.json");
  save(probe(), folder.path() / "link.json");
  EXPECT_EQ(bytes_of(path), json_of(probe()));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
}

TEST(Files, DamagedTextLoadsOrGivesAnErrorThatNamesTheFile) {
  std::mt19937 random(1);
  constexpr std::string_view kMarks = "{}()[];|\"\\/*#,+-.<>=%!&e09 \n\xE9";
  for (const Format format : kFormats) {
    const std::string clean = format_model(probe(), format);
    for (int trial = 0; trial < 1000; ++trial) {
      // No terminator follows the text, so a sanitiser sees any read past its end.
      std::vector<char> text(
          clean.data(),
          clean.data() + (trial % 2 == 0 ? clean.size() : 1 + random() % clean.size()));
      for (int i = 0; i < 2; ++i) text[random() % text.size()] = kMarks[random() % kMarks.size()];
      try {
        json_of(parse_model({text.data(), text.size()}, format, "f"));
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), testing::StartsWith("f:"));
        ASSERT_TRUE(is_utf8(error.what()));
      }
    }
  }
}

TEST(Files, LongChainsAndManyStatesSurviveEveryFormat) {
  if (test::kIsSanitized) GTEST_SKIP();
  constexpr std::size_t kSize = 10'000;
  std::vector<Potential> chain{{{}, {VertexId(0)}, {.5, .5}}};
  for (std::size_t i = 1; i < kSize; ++i) {
    chain.push_back({{VertexId(i - 1)}, {VertexId(i)}, {.1, .9, .8, .2}});
  }
  const Model wide({numbered(1, kSize).front(), {"1", {"0"}}},
                   {{{}, {VertexId(0)}, Numbers(kSize, 1.0 / kSize)},
                    {{VertexId(0)}, {VertexId(1)}, Numbers(kSize, 1)}});
  for (const Model& model : {Model(numbered(kSize, 2), chain), wide}) {
    const std::string expected = json_of(model);
    for (const Format format : kFormats) {
      EXPECT_TRUE(json_of(parse_model(format_model(model, format), format)) == expected);
    }
  }
}

TEST(Writing, OddNamesSurviveJsonBifAndNet) {
  const std::vector<std::string> names{
      "None",   "C#",      "(0, 5]", "é & <b>",  "a\"b\\",
      "table",  "Network", "a//b",   "/*",       " ",
      "x\ny\t", "{;|}",    "\\101",  "Property", std::string{'a', '\0', '1'}};
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  for (const std::string& name : names) {
    const VertexId child(variables.size());
    variables.push_back({name, {name, "other"}});
    potentials.push_back(child == 0 ? Potential{{}, {child}, {1, 0}}
                                    : Potential{{VertexId(child - 1)}, {child}, {1, 0, .5, .5}});
  }
  const Model model(variables, potentials);
  for (const Format format : {Format::kJson, Format::kBif, Format::kNet}) {
    const Model read = parse_model(format_model(model, format), format);
    EXPECT_TRUE(std::ranges::equal(read.graph().names().all(), names));
    EXPECT_EQ(json_of(read), json_of(model));
  }
  EXPECT_THAT([] { json_of({{{"x", {"\xE9"}}}, {}}); }, fails_with<InputError>("'x' is not UTF-8"));
}

/// P(variable = its state | the states of the others), straight from the definition.
double conditional(const Model& model, VertexId variable, std::vector<std::size_t> states) {
  const std::size_t wanted = states[variable];
  Numbers weights(model.state_count(variable), 1);
  for (states[variable] = 0; states[variable] < weights.size(); ++states[variable]) {
    for (const HyperedgeId edge : model.graph().incoming(variable)) {
      std::size_t index = 0;
      for (const VertexId v : model.graph().scope(edge)) {
        index = index * model.state_count(v) + states[v];
      }
      weights[states[variable]] *= model.table(edge)[index];
    }
  }
  return weights[wanted] / std::reduce(weights.begin(), weights.end());
}

/// Five variables, each alone in any number of heads.
Model random_directed_model(std::mt19937& random) {
  std::vector<Variable> variables = numbered(5, 3);
  for (Variable& variable : variables) variable.states.resize(1 + random() % 3);
  std::vector<Potential> potentials(8);
  for (auto& [tail, head, table, noisy, is_exact] : potentials) {
    head = {VertexId(random() % 5)};
    const std::size_t width = variables[head[0]].states.size();
    std::size_t size = width;
    for (VertexId parent; parent < head[0]; ++parent) {
      if (random() % 2 == 0) continue;
      tail.push_back(parent);
      size *= variables[parent].states.size();
    }
    std::shuffle(tail.begin(), tail.end(), random);
    for (std::size_t i = 0; i < size; ++i) {
      table.push_back(static_cast<double>(random() % 5 + (i % width == 0 ? 1 : 0)));
    }
  }
  return {variables, potentials};
}

TEST(Writing, ANetworkHasTheSameConditionalsAsTheHyperedgesItMerges) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Model model = random_directed_model(random);
    const Format format = kFormats[1 + trial % 5];
    const Model read = parse_model(format_model(model, format), format);
    for (int draw = 0; draw < 20; ++draw) {
      std::vector<std::size_t> states(5);
      for (VertexId v; v < 5; ++v) states[v] = random() % model.state_count(v);
      for (VertexId v; v < 5; ++v) {
        ASSERT_NEAR(conditional(read, v, states), conditional(model, v, states), 1e-15);
      }
    }
  }
}

TEST(Writing, MergesExtremeTablesAndSaysWhatItChanged) {
  const VertexId x(0);
  std::vector<Potential> potentials(30, {{}, {x}, {1e300, 1e-300}});
  potentials.resize(60, {{}, {x}, {1e-300, 1e300}});
  potentials.push_back({{x}, {VertexId(1)}, {1, 3, 0, 2}});
  const Folder folder;
  EXPECT_THAT(save({numbered(3, 2), potentials}, folder.path() / "m.uai"),
              ElementsAre(HasSubstr("multiplied into one: 0."), HasSubstr("normalised: 1.")));
  const Model read = load(folder.path() / "m.uai");
  EXPECT_NEAR(table_of(read, 0)[0], .5, 1e-13);
  EXPECT_EQ(table_of(read, 1), Numbers({.25, .75, 0, 1}));
  EXPECT_EQ(table_of(read, 2), Numbers({.5, .5}));
}

TEST(Writing, AModelWithoutTailsIsAMarkovFileWithItsOwnNumbers) {
  const Model model(numbered(3, 2), {{{}, {VertexId(1), VertexId(0)}, {1, 2, 3, 4}}});
  EXPECT_EQ(format_model(model, Format::kUai), "MARKOV\n3\n2 2 2\n1\n2 1 0\n\n4\n1 2\n3 4\n");
}

TEST(Writing, RefusesWhatTheFormatCannotHold) {
  const Model zeros(numbered(2, 2), {{{VertexId(0)}, {VertexId(1)}, {1, 1, 0, 0}}});
  const Model tiny(numbered(2, 2), {{{VertexId(0)}, {VertexId(1)}, {1e300, 1e-300, 1, 1}}});
  std::vector<Potential> causes;
  for (VertexId cause(1); cause < 80; ++cause)
    causes.push_back({{cause}, {VertexId(0)}, {1, 2, 3, 4}});
  for (const Format format : std::span(kFormats).subspan(1)) {
    const auto writing = [&](const Model& model) { return [=] { format_model(model, format); }; };
    EXPECT_THAT(
        writing({{{"height", {}, true}}, {linear_mechanism(VertexId(0), {}, {}, Numbers{0}, 1)}}),
        fails_with<InputError>("'height' is a measurement"));
    EXPECT_THAT(writing(zeros), fails_with<InputError>("'1' has only zeros given 0=1", "JSON"));
    EXPECT_THAT(writing(tiny), fails_with<InputError>("below 1e-308 given 0=0", "JSON"));
    EXPECT_THAT(writing({{}, {}}), fails_with<InputError>("no variables"));
    EXPECT_THAT(writing({numbered(80, 2), causes}), fails_with<LimitError>("JSON"));
  }
}

TEST(PublicFiles, EveryNetworkLoadsNormalisedAndSurvivesBif) {
  const auto shared = shared_folder();
  if (!shared) GTEST_SKIP() << "no shared folder";
  for (const fs::path& path : fs::directory_iterator(*shared / "data/networks")) {
    const Model model = load(path);
    const Model again = parse_model(format_model(model, Format::kBif), Format::kBif);
    for (HyperedgeId edge; edge < model.variable_count(); ++edge) {
      ASSERT_TRUE(model.is_normalised(edge)) << path;
      ASSERT_EQ(table_of(again, edge), table_of(model, edge)) << path;
    }
  }
}

TEST(PublicFiles, EveryUaiInstanceLoadsWithOneRecordOfEvidence) {
  const auto shared = shared_folder();
  if (!shared) GTEST_SKIP() << "no shared folder";
  for (const fs::path& path : fs::directory_iterator(*shared / "data/uai")) {
    if (path.extension() != ".evid") continue;
    const Model model = load(path.parent_path() / path.stem().replace_extension(".uai"));
    EXPECT_EQ(load_evidence(model, path).size(), 1) << path;
  }
}

}  // namespace
}  // namespace hyperdo::test
