#include "hyperdo/view/answers.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/errors.hpp"

namespace hyperdo {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr VertexId kRain(0);
constexpr VertexId kWind(1);

Model weather() { return {{{"rain", {"no", "yes"}}, {"wind", {"calm", "breeze", "gale"}}}, {}}; }

Marginals marginals() {
  return {{kWind, kRain}, {0.5, 0.5, 1e-20, 0, 1}, {0, 3, 5}, std::log(0.25)};
}

Model named(const std::string& name, const std::string& state) { return {{{name, {state}}}, {}}; }

Marginals certainty() { return {{VertexId(0)}, {1}, {0, 1}, -0.0}; }

TEST(Answers, MarginalsAreAnAlignedTable) {
  EXPECT_EQ(to_text(weather(), marginals()), R"(variable  state   probability
wind      calm       0.500000
          breeze     0.500000
          gale      1.000e-20
rain      no         0.000000
          yes        1.000000

Probability of the evidence: 0.250000 (natural log -1.386294))");
}

TEST(Answers, JsonKeepsOrderAndEveryDigit) {
  EXPECT_EQ(to_json(weather(), marginals()),
            R"({"marginals": {"wind": {"calm": 0.5, "breeze": 0.5, "gale": 1e-20}, )"
            R"("rain": {"no": 0.0, "yes": 1.0}}, )"
            R"("log_evidence": -1.3862943611198906, "method": "exact"})");
}

TEST(Answers, WithoutTargetsOnlyTheEvidenceIsShown) {
  EXPECT_EQ(to_text(weather(), Marginals{{}, {}, {0}, -1e-17}),
            "Probability of the evidence: 1.000000 (natural log 0.000000)");
}

TEST(Answers, EvidenceThatWasNotComputedGetsNoNumber) {
  Marginals answer = marginals();
  answer.log_evidence.reset();
  EXPECT_THAT(to_text(weather(), answer), HasSubstr("evidence: not computed"));
  EXPECT_THAT(to_json(weather(), answer), HasSubstr(R"("log_evidence": null)"));
}

TEST(Answers, ATableThatIsCutShortSaysSo) {
  const auto cut = AllOf(HasSubstr("breeze"), Not(HasSubstr("gale")), HasSubstr("3 more rows"));
  EXPECT_THAT(to_text(weather(), marginals(), 2), cut);
  EXPECT_THAT(to_html(weather(), marginals(), 2), cut);
}

TEST(Answers, AJointRunsThroughItsLastTargetFastest) {
  const Joint joint{{kWind, kRain}, {0.01, 0.02, 0.03, 0.04, 0.4, 0.5}, 0};
  EXPECT_THAT(to_text(weather(), joint), testing::StartsWith(R"(wind    rain  probability
calm    no       0.010000
calm    yes      0.020000
breeze  no       0.030000
breeze  yes      0.040000
gale    no       0.400000
gale    yes      0.500000
)"));
  EXPECT_THAT(to_json(weather(), joint),
              HasSubstr(R"("yes"]}], "table": [0.01, 0.02, 0.03, 0.04, 0.4, 0.5]})"));
}

TEST(Answers, AnExplanationCarriesItsProbability) {
  const Explanation best{{{kWind, StateId(2)}}, -1000, 0};
  EXPECT_THAT(to_text(weather(), best),
              AllOf(HasSubstr("wind      gale"), HasSubstr("5.076e-435")));
  EXPECT_EQ(to_json(weather(), best),
            R"({"most_probable": {"wind": "gale"}, )"
            R"("log_probability": -1000.0, "log_evidence": 0.0, "method": "exact"})");
}

TEST(Answers, EachRowHasItsOwnEvidence) {
  const RowMarginals rows{{kRain}, {0.1, 0.9, 0.3, 0.7}, {0, 2}, {0, -1}};
  EXPECT_EQ(to_text(weather(), rows), R"(row  p(evidence)  natural log  variable  state  probability
  1     1.000000     0.000000  rain      no        0.100000
                                         yes       0.900000
  2     0.367879    -1.000000  rain      no        0.300000
                                         yes       0.700000)");
  EXPECT_THAT(
      to_json(weather(), rows),
      HasSubstr(R"({"marginals": {"rain": {"no": 0.3, "yes": 0.7}}, "log_evidence": -1.0}])"));
  EXPECT_THAT(to_text(weather(), RowMarginals{{}, {}, {0}, {0, -1}}),
              testing::EndsWith("  2     0.367879    -1.000000"));
}

TEST(Answers, TheLogPartitionFunctionNamesItsBase) {
  EXPECT_EQ(to_text(LogPartition{std::log(100)}),
            "Log partition function: 4.605170 (natural log), 2.000000 (base 10)");
  EXPECT_EQ(to_json(LogPartition{2.5}), R"({"log_partition": 2.5, "method": "exact"})");
}

TEST(Answers, WideCharactersStayAligned) {
  EXPECT_THAT(to_text(named("天気", "é"), certainty()),
              HasSubstr("\n天気      é         1.000000"));
}

TEST(Answers, NamesStayText) {
  const Model model = named("<b>&\"'", "\x1b[2J\u009b");
  EXPECT_THAT(to_html(model, certainty()), HasSubstr(">&#60;b&#62;&#38;&#34;&#39;</td>"));
  EXPECT_THAT(to_html(named("$1-$2", "x"), certainty()),
              HasSubstr("<span>$</span>1-<span>$</span>2"));
  EXPECT_THAT(to_text(model, certainty()), HasSubstr(R"(\x1b[2J\x9b)"));
  EXPECT_THAT(to_json(model, certainty()), HasSubstr(R"({"<b>&\"'": {"\u001b[2J\u009b": 1.0}})"));
}

TEST(Answers, JsonRefusesANameThatItWouldMangle) {
  EXPECT_THAT([] { to_json(named("caf\xe9", "x"), certainty()); },
              test::fails_with<InputError>(R"(caf\xe9)", "UTF-8"));
}

}  // namespace
}  // namespace hyperdo
