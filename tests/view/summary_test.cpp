#include "hyperdo/view/summary.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "hyperdo/view/formula.hpp"
#include "support/models.hpp"

namespace hyperdo {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr double kLimit = 4e9;

Model chain(std::size_t length) {
  std::vector<Variable> variables;
  std::vector<Potential> potentials;
  for (std::size_t i = 0; i < length; ++i) {
    variables.push_back({"x" + std::to_string(i), {"0", "1"}});
    if (i > 0) potentials.push_back({{VertexId(i - 1)}, {VertexId(i)}, {1, 2, 3, 4}});
  }
  return {variables, potentials};
}

TEST(Factorisation, EachComponentHasItsOwnNormaliser) {
  EXPECT_EQ(factorisation(test::example2().graph()),
            R"(p(a, b, c, d, e) = p(a) p(b) p(c, d, e | a, b)
  p(a) = ψ1(a) / Z1
  p(b) = ψ2(b) / Z2
  p(c, d, e | a, b) = ψ3(a, c, d) ψ4(a, b, d, e) / Z3(a, b))");
}

TEST(Factorisation, AnInterventionSplitsAComponentAndDropsAPotential) {
  const Model model = test::example2();
  const std::vector intervened{model.id("a"), model.id("d")};
  EXPECT_EQ(factorisation(model.graph(), intervened),
            R"(p(b, c, e | do(a, d)) = p(b) p(c | a, d) p(e | a, b, d)
  p(b) = ψ2(b) / Z1
  p(c | a, d) = ψ3(a, c, d) / Z2(a, d)
  p(e | a, b, d) = ψ4(a, b, d, e) / Z3(a, b, d))");
}

TEST(Factorisation, AVertexInNoHeadIsUniformAndOddNamesAreQuoted) {
  EXPECT_EQ(factorisation(Model({{"a, b\n", {"0"}}}, {}).graph()), R"(p("a, b\n") = p("a, b\n")
  p("a, b\n") = 1 / Z1)");
}

TEST(Summary, ListsTheTablesOfEachComponent) {
  EXPECT_THAT(
      to_text(Summary{test::example2(), {}, {}, kLimit}),
      AllOf(HasSubstr("5 variables, 3 chain components, 4 hyperedges, 28 table entries (224 B)"),
            HasSubstr("3: c, d, e  ψ3           8  a => c, d\n"
                      "            ψ4          16  a, b => d, e\n"),
            Not(HasSubstr("Cost"))));
}

TEST(Summary, ShowsTheRedirectedHyperedges) {
  const Model model = test::example2();
  const Summary summary{model, {model.setting("c", "yes")}, {}, kLimit};
  EXPECT_THAT(to_text(summary), AllOf(HasSubstr("do(c=yes)"), HasSubstr("a, c => d\n")));
  EXPECT_THAT(to_json(summary),
              HasSubstr(R"({"variables": ["d", "e"], "parents": ["a", "b", "c"], "hyperedges": )"
                        R"([{"number": 3, "tail": ["a", "c"], "head": ["d"], "entries": 8}, )"));
}

TEST(Summary, ComparesACostOfAnySizeWithTheLimit) {
  Summary summary{test::example2(), {}, Cost{1500, 1234567, 16}, kLimit};
  EXPECT_THAT(to_text(summary),
              AllOf(HasSubstr("1.5 kB, within the limit of 4 GB"), HasSubstr("1,234,567")));
  summary.cost = Cost{std::numeric_limits<double>::infinity(), 3e200, 1e100};
  EXPECT_THAT(to_text(summary),
              AllOf(HasSubstr("more than 1e+24 B, past the limit"), HasSubstr("3.0e+200")));
  EXPECT_THAT(to_json(summary), AllOf(HasSubstr(R"("bytes": null, "operations": 3e+200)"),
                                      HasSubstr(R"("within_limit": false)")));
}

TEST(Summary, StaysShortForAHugeModel) {
  const std::string text = to_text(Summary{chain(20'000), {}, {}, kLimit}, 10);
  EXPECT_LT(text.size(), 2000);
  EXPECT_THAT(text, AllOf(HasSubstr("20,000 variables"), HasSubstr("19,990 more components")));
}

}  // namespace
}  // namespace hyperdo
