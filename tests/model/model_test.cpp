#include "hyperdo/model/model.hpp"

#include <cmath>
#include <limits>

#include "hyperdo/model/intervention.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"

namespace hyperdo::test {
namespace {

using testing::ElementsAre;

Model with_table(const std::vector<double>& table) {
  return {{{"a", {"no", "yes"}}, {"b", {"no", "yes"}}}, {{{VertexId(0)}, {VertexId(1)}, table}}};
}

TEST(Model, NamesTheHyperedgeWithABadTable) {
  for (const double bad : {-1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_THAT(([&] {
                  with_table({1, 1, bad, 1});
                }),
                fails_with<InputError>("hyperedge 1 (a => b): entry 3"));
  }
  EXPECT_THAT(([] {
                with_table({1, 1, 1});
              }),
              fails_with<InputError>("hyperedge 1 (a => b)", "3 entries and needs 4"));
}

TEST(Model, TheSizeOfATableDoesNotWrapAround) {
  std::vector<Variable> variables;
  Potential potential;
  for (VertexId variable; variable < 64; ++variable) {
    variables.push_back({std::to_string(variable), {"no", "yes"}});
    potential.head.push_back(variable);
  }
  EXPECT_THAT([&] { return Model(variables, {potential}); }, fails_with<InputError>("0 entries"));
}

TEST(Model, NamesTheVariableAtFault) {
  const auto refused = [](const std::vector<Variable>& variables, const char* message) {
    EXPECT_THAT([&] { return Model(variables, {}); }, fails_with<InputError>(message));
  };
  refused({{"a", {"x"}}, {"", {"x"}}}, "variable 2 has no name");
  refused({{"a", {"x"}}, {"a", {"x"}}}, "two variables are named 'a'");
  refused({{"a", {}}}, "'a' has no states");
  refused({{"a", {"x", ""}}}, "'a' has a state with no name");
  refused({{"a", {"x", "y", "x"}}}, "'a' has the state 'x' twice");
}

TEST(Model, KnowsWhichTablesAreNormalisedOrHaveZeros) {
  const HyperedgeId edge;
  EXPECT_TRUE(with_table({.1, .9, 1, 0}).is_normalised(edge));
  EXPECT_FALSE(with_table({.1, .9, 1, 1e-12}).is_normalised(edge));
  EXPECT_EQ(with_table({1, 0, 1, 0}).zero_count(edge), 2);
  EXPECT_EQ(with_table({1, 1, 1, 5e-324}).zero_count(edge), 0);
}

TEST(Model, FindsStatesByLabelOrValueButNeverByPosition) {
  const Model model({{"smoker", {"yes", "no"}}, {"dose", {"2", "1", "3.0", "3.00"}}}, {});
  EXPECT_EQ(model.setting("dose", "1.0").state, 1);
  EXPECT_EQ(model.setting("dose", "3.00").state, 3);
  EXPECT_THROW(model.setting("dose", "3"), InputError);
  EXPECT_THROW(model.setting("smoker", "0"), InputError);
  EXPECT_THAT([&] { model.setting("smoker", "Yes"); },
              fails_with<InputError>("its states are yes, no; did you mean 'yes'?"));
}

TEST(Intervention, RedirectsTheTablesOfExample2) {
  const Model before = example2();
  const Model after = intervene(before, std::vector{before.setting("e", "yes")});
  const auto table = [&](int edge) {
    return std::vector(after.table(HyperedgeId(edge)).begin(),
                       after.table(HyperedgeId(edge)).end());
  };
  const auto hyperedge = [&](int edge) {
    return describe(after.graph().names(), after.graph().hyperedge(HyperedgeId(edge)));
  };
  EXPECT_EQ(hyperedge(0), "=> e");
  EXPECT_THAT(table(0), ElementsAre(0, 1));
  EXPECT_EQ(hyperedge(3), "a => c, d");
  EXPECT_THAT(table(3), ElementsAre(8, 2, 1, 2, 1, 1, 2, 8));
  EXPECT_EQ(hyperedge(4), "a, b, e => d");
  EXPECT_THAT(table(4), ElementsAre(6, 1, 1, 3, 3, 1, 2, 6, 4, 2, 1, 4, 2, 1, 2, 8));
}

TEST(Intervention, SetsEachVariableToOneKnownState) {
  const Model model = example2();
  const Setting a = model.setting("a", "no");
  const Setting c = model.setting("c", "yes");
  EXPECT_THAT(checked_intervention(model, std::vector{c, a, c}), ElementsAre(a, c));
  const auto refused = [&](const std::vector<Setting>& settings, const char* message) {
    EXPECT_THAT([&] { intervene(model, settings); }, fails_with<InputError>(message));
  };
  refused({c, model.setting("c", "no"), c}, "sets one variable twice");
  refused({{VertexId(5), StateId(0)}}, "past the model's 5 variables");
  refused({{VertexId(0), StateId(2)}}, "past the 2 states of 'a'");
}

}  // namespace
}  // namespace hyperdo::test
