#include <fmt/core.h>

#include "io/helpers.hpp"

namespace hyperdo::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

/// The probe, with `body` on line 7 as the block of C.
std::string with_block(const std::string& body, const std::string& header = "C | A, B") {
  return R"(variable A { type discrete [ 2 ] { a0, a1 }; }
variable B { type discrete [ 3 ] { b0, b1, b2 }; }
variable C { type discrete [ 2 ] { c0, c1 }; }
probability ( A ) { table 0.5, 0.5; }
probability ( B ) { table 0.25, 0.25, 0.5; }
probability ( )" +
         header + " ) {\n" + body + "\n}\n";
}

std::string root(const std::string& numbers) {
  return "variable x { type discrete [3] {a, b, c}; } probability (x) { table " + numbers + "; }";
}

Model read(const std::string& text) { return parse_model(text, Format::kBif); }
void refused(const std::string& text, const std::string& message) {
  expect_refused(Format::kBif, text, message);
}

constexpr const char* kTable = "table .1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4;";

TEST(Bif, TableHasTheChildSlowest) {
  EXPECT_EQ(json_of(read(with_block(kTable))), json_of(probe()));
  EXPECT_EQ(json_of(read(with_block(kTable, "C A B"))), json_of(probe()));
}

TEST(Bif, RowsAreMatchedByLabel) {
  const Model model = read(with_block(
      "(a1, b0) .4, .6; (a0, b2) .3, .7; (a1 b2) .6 .4; (a0, b0) .1, .9; (a1, b1) .5, .5;"
      "(\"a0\", \"b1\") +2e-1, 8E-1;"));
  EXPECT_EQ(json_of(model), json_of(probe()));
}

TEST(Bif, WritesEveryRowWithItsLabel) {
  EXPECT_THAT(format_model(probe(), Format::kBif), HasSubstr(R"(probability ( B ) {
  table 0.25, 0.25, 0.5;
}
probability ( C | A, B ) {
  (a0, b0) 0.1, 0.9;
  (a0, b1) 0.2, 0.8;
  (a0, b2) 0.3, 0.7;
  (a1, b0) 0.4, 0.6;
  (a1, b1) 0.5, 0.5;
  (a1, b2) 0.6, 0.4;
})"));
}

TEST(Bif, RowsBeatTheLastTableWhichBeatsTheLastDefault) {
  EXPECT_EQ(table_of(read(with_block("default 0 1; (a0, b1) 1. 0; default .5 .5;")), 2),
            Numbers({.5, .5, 1, 0, .5, .5, .5, .5, .5, .5, .5, .5}));
  const std::string body =
      fmt::format("(a0, b0) 1 0; table 1 1 1 1 1 1 0 0 0 0 0 0; {} default 0 1;", kTable);
  EXPECT_EQ(table_of(read(with_block(body)), 2),
            Numbers({1, 0, .2, .8, .3, .7, .4, .6, .5, .5, .6, .4}));
}

TEST(Bif, SkipsCommentsPropertiesAndFreeTextInAnyOrderOfBlocks) {
  const Model model = read(
      "\xEF\xBB\xBFThis network has a 5\" variable, and its probability is caf\xE9.\r\n"
      "network \"the net\" { property \"a;\n}\" ; property url = http://x/{y}; }\r"
      "probability (y | x) { property 5\" wide; (<5) 1/* one */; (\"12+\") 1; (a/b) 1// one\r; }\n"
      "/* not /* nested */ VARIABLE x { property p = \"(1; 2)\"; Type Discrete[3]{<5,12+,a/b} }"
      "probability(x){table .5 .5 0;}variable y{type discrete[1]{only};}// the end");
  EXPECT_THAT(std::vector(model.states(VertexId(0)).begin(), model.states(VertexId(0)).end()),
              ElementsAre("<5", "12+", "a/b"));
  EXPECT_EQ(edge_of(model, 1), "x => y");
  EXPECT_EQ(table_of(model, 1), Numbers({1, 1, 1}));
}

TEST(Bif, NormalisesOnlyWhatRoundingExplains) {
  const auto third = DoubleEq(1.0 / 3);
  for (const char* row :
       {".33 .33 .33", ".333 .333 .333", ".33333334326 .33333334326 .33333334326"}) {
    EXPECT_THAT(table_of(read(root(row)), 0), ElementsAre(third, third, third));
  }
  for (const char* row : {".13 .88 0", "0.999 0.00123 0"}) {
    EXPECT_TRUE(read(root(row)).is_normalised(HyperedgeId(0)));
  }
  for (const char* row : {".3 .3 .3", ".905 .1 0", "0 0 0", "20 30 50", "1e308 1e308 0"}) {
    refused(root(row), "f:1:63: the probabilities of 'x' sum to");
  }
}

TEST(Bif, RefusesBadTablesAtTheirPlace) {
  refused(with_block("(a0, b0) 1 0;"),
          "f:6:13: the probabilities of 'C' given A=a0, B=b1 are miss");
  refused(with_block("default 1 0; (a1, b2) 1 0; (a1, b2) 1 0;"),
          "f:7:28: this is a second row for 'C' given A=a1, B=b2");
  refused(with_block("table .1 .9; default 1 0;"), "f:7:1: 'C' needs 12 numbers here and has 2");
  refused(with_block("default 0,5 0,5;"), "write decimals with a point");
  refused(with_block("(a0, B1) 1 0;"),
          "f:7:6: variable 'B' has no state 'B1'; its states are b0, b1, b2; did you mean 'b1'?");
  refused(with_block("(a0) 1 0;"), "f:7:4: this row of 'C' needs a state of 'B'");
  refused(with_block("(a0, b0, c0) 1;"), "f:7:10: this row has more states than the 2 parents");
  refused(with_block("default 1 0"), "f:8:1: expected ';' but found '}'");
  for (const char* bad : {"-1", "nan", "inf"}) {
    refused(with_block(fmt::format("default {} 1;", bad)), "f:7:9: the table has");
  }
  refused(with_block("default 1e-999 1;"), "f:7:9: '1e-999' is outside the range");
  refused(with_block("default 50% 50%;"),
          "f:7:9: expected a number such as 0.25 or 1e-3, but found '50%'");
  refused(with_block("default .5.5;"), "found '.5.5'");
}

TEST(Bif, RefusesBadDeclarations) {
  refused(" \n", "f: the file is empty");
  refused("a, b\n1, 2", "f: there is no variable block");
  refused("varible x { }", "f:1:11: this brace belongs to no block");
  refused("variable x { type\u00A0\x1B }", "found 'type<non-breaking space>\\x1b'");
  refused("/* open", "f:1:1: this comment has no closing */");
  refused("variable x { type continuous; }", "not 'continuous'");
  refused("variable x { }", "f:1:10: variable 'x' has no states");
  refused("variable x { type discrete [2] {a, b}; }", "f:1:10: variable 'x' has no probability");
  refused("variable é { type discrete [2] {a, a}; }", "f:1:36: the state 'a' is declared twice");
  refused("variable x { type discrete [9999999999] {a}; }",
          "declares 9999999999 states and lists 1");
  refused("\r\r\nvariable caf\xE9 { }", "f:3:10: this name is not UTF-8; save the file as UTF-8");
  refused(std::string("\xFF\xFEv\0a\0", 6), "save it as UTF-8");
  refused(with_block(kTable, "C | A, b"), "f:6:22: 'b' has no variable block; did you mean 'B'?");
  refused(with_block(kTable, "C, A | B"), "one variable before the bar");
  refused(with_block("table 1 0;", "A"), "a second probability block for 'A'");
  refused(with_block("default 1 0;", "C | C"), "f: hyperedge 3 (C => C) lists 'C' twice");
}

TEST(Bif, RefusesAHugeTableBeforeMakingIt) {
  std::string text;
  std::string family;
  for (int i = 0; i < 70; ++i) {
    text += fmt::format("variable v{} {{ type discrete [2] {{a, b}}; }}", i);
    family += fmt::format(" v{}", i);
  }
  expect_refused<LimitError>(Format::kBif, text + "\nprobability (" + family + ") { default 1 0; }",
                             "f:2:13: with this table");
}

}  // namespace
}  // namespace hyperdo::test
