#include <bit>
#include <cmath>
#include <cstdint>

#include "io/helpers.hpp"
#include "support/models.hpp"

namespace hyperdo::test {
namespace {

constexpr const char* kUaiProbe =
    "BAYES\n3\n2 3 2\n3\n1 0\n1 1\n3 0 1 2\n\n2\n0.5 0.5\n\n3\n0.25 0.25 0.5\n\n"
    "12\n0.1 0.9\n0.2 0.8\n0.3 0.7\n0.4 0.6\n0.5 0.5\n0.6 0.4\n";

Model uai(const std::string& text) { return parse_model(text, Format::kUai); }

TEST(Uai, ReadsTheLastVariableAsFastest) {
  const Model model = uai(kUaiProbe);
  EXPECT_EQ(edge_of(model, 2), "0, 1 => 2");
  EXPECT_EQ(table_of(model, 2), probe_table());
  EXPECT_EQ(model.setting("1", "2"), Setting(VertexId(1), StateId(2)));
}

TEST(Uai, WritesTheLastVariableAsFastest) {
  EXPECT_EQ(format_model(probe(), Format::kUai), kUaiProbe);
}

TEST(Uai, TablesComeInAnyOrderAndRoundedRowsAreNormalised) {
  const Model model = uai("bayes # note\r\n2 2 2 2 2 1 0 1 1 4 1 0 0 1 2 .49999 .49999#end");
  EXPECT_EQ(edge_of(model, 0), "1 => 0");
  EXPECT_EQ(table_of(model, 1), Numbers({.5, .5}));
}

TEST(Uai, ABayesFileThatIsNoNetworkKeepsItsNumbersAndLosesItsArrows) {
  for (const char* text :
       {"BAYES 2 2 2 2 2 0 1 1 0 4 1 0 0 1 2 .49999 0", "BAYES 2 2 2 2 2 0 1 1 1 4 1 0 0 1 2 .5 .5",
        "BAYES 2 2 2 1 2 0 1 4 1 0 0 1"}) {
    EXPECT_EQ(edge_of(uai(text), 0), "=> 0, 1") << text;
  }
  EXPECT_EQ(table_of(uai("BAYES 2 2 2 2 1 0 1 1 2 .49999 .49999 2 1 1"), 0),
            Numbers({.49999, .49999}));
}

TEST(Uai, AnEmptyScopeMultipliesEverySetting) {
  const Model model = uai("MARKOV 2 3 2 2 0 1 0 1 7 3 1 2 3");
  EXPECT_EQ(edge_of(model, 0), "=> 1");
  EXPECT_EQ(table_of(model, 0), Numbers({7, 7}));
}

TEST(Uai, RefusesBadFilesAtTheirPlace) {
  const auto refused = [](auto... arguments) { expect_refused(Format::kUai, arguments...); };
  refused("MARCOV 1", "f:1:1: a UAI file starts with BAYES or MARKOV");
  refused("MARKOV 0 0", "f:1:8: the file has no variables");
  refused("MARKOV 1 0 0", "f:1:10: variable 0 has no states");
  refused("MARKOV 1 2.5", "f:1:10: expected a variable's number of states");
  refused("MARKOV 1 2\n1 1 1", "f:2:5: there is no variable 1");
  refused("MARKOV 1 2 1 1 0\n3 1 1 1",
          "f:2:1: table 1 of 1 declares 3 entries, and its scope needs 2");
  refused("MARKOV 1 2 1 1 0\n2 1 -1", "f:2:5: the table has '-1'");
  refused("MARKOV 1 2 1 1 0\n2 1 1 1", "f:2:7: '1' comes after the last");
  refused("MARKOV 1 2 1 2 0 0 4 1 1 1 1", "f: hyperedge 1 (=> 0, 0) lists '0' twice");
  refused("BAYES 2 1 1 2 2 0 1 2 1 0 1 1 1 1", "f: the structure has a partially directed cycle");
  refused("MARKOV 99999999999999 2", "the end of the file");
  refused("MARKOV 1 2 9999999 1 0", "the end of the file");
  refused("MARKOV 2 999 999 1 2 0 1 998001 1", "the end of the file");
  expect_refused<LimitError>(Format::kUai, "MARKOV 1 4000000000 0", "f:1:10");
  expect_refused<LimitError>(Format::kUai, "MARKOV 2 99999 99999 1 2 0 1 9999800001", "f:1:30");
}

std::vector<std::string> evidence(const std::string& text,
                                  EvidenceLayout layout = EvidenceLayout::kDetect) {
  const Folder folder;
  std::vector<std::string> records;
  for (const auto& record : load_evidence(probe(), folder.file("e", text), layout)) {
    records.push_back(describe(probe(), record));
  }
  return records;
}

TEST(UaiEvidence, TellsTheLayoutsApartByTheirNumbersNotTheirLines) {
  using testing::ElementsAre;
  EXPECT_THAT(evidence("2 1 2 2 1"), ElementsAre("B=b2, C=c1"));
  EXPECT_THAT(evidence("1\n1 0"), ElementsAre("B=b0"));
  EXPECT_THAT(evidence("1\n1 0 1"), ElementsAre("A=a1"));
  EXPECT_THAT(evidence("3\n1 0 1\n0\n2 0 0 1 1"), ElementsAre("A=a1", "", "A=a0, B=b1"));
  EXPECT_THAT(evidence("0"), ElementsAre(""));
  EXPECT_THAT(evidence("1 0"), ElementsAre(""));
  EXPECT_THAT(evidence("2 0 1 2 1", EvidenceLayout::kSingle), ElementsAre("A=a1, C=c1"));
  EXPECT_THAT(evidence("2 0 1 2 1", EvidenceLayout::kSamples), ElementsAre("", "C=c1"));
  // Both layouts fit the counts, and only one fits the model.
  EXPECT_THAT(evidence("2 1 1 1 0"), ElementsAre("B=b1", ""));
  EXPECT_THAT(evidence("2 1 0 2 0"), ElementsAre("B=b0, C=c0"));
}

TEST(UaiEvidence, RefusesWhatIsAmbiguousOrWrong) {
  for (const auto& [text, message] : {std::pair("2 0 1 2 1", "choose the evidence layout"),
                                      {"1 3 0", "e:1:3: there is no variable 3"},
                                      {"1 0 4294967296", "e:1:5: variable 0 has no state"},
                                      {"2 2 0 2 1", "e:1:7: variable 2 is given two states"},
                                      {"0 1 0", "e:1:1: the count 0 does not fit"},
                                      {"9223372036854775808", "does not fit"},
                                      {"1 A a0", "e:1:3: expected a count or an index"}}) {
    EXPECT_THAT([input = text] { evidence(input); }, fails_with<InputError>(message));
  }
}

TEST(Json, ReadsAndWritesVersion1) {
  EXPECT_EQ(json_of(load("tests/io/version1.json")), json_of(example2()));
  EXPECT_EQ(json_of(example2()), bytes_of("tests/io/version1.json"));
}

TEST(Json, KeepsEveryBitOfEveryNumber) {
  Numbers table{0, -0.0, 5e-324, 1.7976931348623157e308, 0x1p53 + 2, 1e16, 0x1p64, 0.1};
  std::mt19937_64 random(1);
  while (table.size() < 5000) {
    const auto number = std::bit_cast<double>(random() >> 1);
    if (std::isfinite(number)) table.push_back(number);
  }
  Variable variable{"x", {}};
  for (std::size_t i = 0; i < table.size(); ++i) variable.states.push_back(std::to_string(i));
  const Model model({variable}, {{{}, {VertexId(0)}, table}});
  const Numbers read = table_of(parse_model(json_of(model), Format::kJson), 0);
  for (std::size_t i = 0; i < table.size(); ++i) {
    ASSERT_EQ(std::bit_cast<std::uint64_t>(read[i]), std::bit_cast<std::uint64_t>(table[i]));
  }
}

TEST(Json, RefusesBadFilesAtTheirPlace) {
  const auto refused = [](const std::string& from, const std::string& to, const char* message) {
    std::string text = json_of(example2());
    expect_refused(Format::kJson, text.replace(text.find(from), from.size(), to), message);
  };
  refused("\"version\": 1", "\"new\": 0, \"version\": 2", "f:3:13: this model file has version 2");
  refused("\"version\": 1", R"("version": "1")", "f:3:3: write \"version\": 1");
  refused("\"version\": 1,", "", "f:1:1: the key \"version\" is missing");
  refused("hyperdo", "other", "this is not a model file");
  refused("\"table\"", "\"tabel\"", "f:12:33: unknown key \"tabel\"");
  refused("\"tail\": []", R"("tail": [], "tail": [])", "f:12:18: the key \"tail\" appears twice");
  refused("[\"a\"]", "[\"A\"]", "f:12:27: 'A' is not among the \"variables\"; did you mean 'a'?");
  refused("\"b\"", "\"a\"", "f:6:6: two variables are named 'a'");
  refused("\"no\"", "0", "f:5:19: \"states\" must be a list of names in double quotes");
  refused("\"no\"", "\"n\xF6\"", "save the file as UTF-8");
  refused("\"no\"", R"("\ud800")", "f:5:37: this is not valid JSON");
  refused("0.6, 0.4", "0.6, [0.4]", "f:12:48: \"table\" must be one flat list");
  refused("0.6, 0.4", "0.6, 0.4,", "f:12:52: hyperedge 1: entry 3 of the table is not valid JSON");
  refused("0.6", "NaN", "f:12:43: hyperedge 1: entry 1");
  refused("0.6", "1e999", "overflow");
  refused("0.6", "1e-999", "f:12:43: '1e-999' is too small");
  refused("0.6", "-0.6", "f: hyperedge 1 (=> a): entry 1 of the table is -0.6");
  refused("]\n}", "]} {}", "this is not valid JSON");
  for (const char* text : {"1", "[]", "null"}) {
    expect_refused(Format::kJson, text, "f:1:1: this is not a model file");
  }
  expect_refused<LimitError>(Format::kJson, std::string(1000, '['), "f:1:65");
}

}  // namespace
}  // namespace hyperdo::test
