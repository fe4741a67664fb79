#include "hyperdo/graph/identification.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <string>

#include "hyperdo/analysis/estimate.hpp"
#include "hyperdo/graph/relations.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/identified.hpp"
#include "hyperdo/model/structure.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

constexpr std::uint64_t kHiddenModels = test::kIsSanitized ? 200 : 1500;

using Vertices = std::vector<VertexId>;

/// A model, with some of its variables hidden and a question about the others.
struct HiddenCase {
  HiddenCase(std::uint64_t seed, std::size_t largest_block)
      : random(seed),
        model(random.model({.variables = 7,
                            .fewest_states = 2,
                            .most_states = 2,
                            .largest_block = largest_block,
                            .largest_tail = 3,
                            .extra_hyperedges = seed % 5})),
        observed(random.some_of(all_variables(model), 7)) {
    // Hiding the vertices with the most children makes for the most confounding.
    std::ranges::stable_sort(observed, {}, [&](VertexId v) {
      return seed % 4 == 0 ? 0 : children(model.graph(), {&v, 1}).size();
    });
    hidden.assign(observed.end() - 1 - seed % 2, observed.end());
    observed.resize(observed.size() - hidden.size());
    observed = random.some_of(observed, observed.size());
    auto next = observed.begin();
    for (Vertices* set : {&estimand.treatments, &estimand.outcomes}) {
      set->push_back(*next++);
      if (random.chance(0.3)) set->push_back(*next++);
    }
    if (random.chance(0.4)) estimand.given.push_back(*next);
  }

  Structure structure() const {
    Statements said = structure_of(model).statements();
    said.hidden = hidden;
    return Structure(said);
  }

  Model fitted() const {
    return model.with_record(
        {.rows = 2, .hidden = hidden, .state_totals = Tables(model.variable_count(), {1, 1})});
  }

  std::vector<Setting> drawn(const Vertices& variables) {
    std::vector<Setting> settings;
    for (const VertexId v : variables) settings.push_back({v, StateId(random.below(2))});
    return settings;
  }

  /// The observed margin, as weighted rows.
  Dataset margin() const {
    const std::vector<long double> joint = Enumeration::of(model, {})->joint(observed);
    Dataset table{{}, {}, {joint.size(), {}, {}, {joint.begin(), joint.end()}}};
    for (std::size_t i = 0; i < observed.size(); ++i) {
      table.names.push_back(model.name(observed[i]));
      table.states.push_back(variables_of(model)[observed[i]].states);
      table.rows.state_counts.push_back(2);
      std::vector<Code>& codes = table.rows.columns.emplace_back();
      for (std::size_t row = 0; row < joint.size(); ++row) {
        codes.push_back((row >> (observed.size() - 1 - i)) & 1U);
      }
    }
    return table;
  }

  Generator random;
  Model model;
  Vertices observed;
  Vertices hidden;
  Estimand estimand;
};

/// A formula's value by its definition, on binary variables. Bit v of `states` is vertex v's.
class PlainValue {
 public:
  PlainValue(const Formula& formula, const HiddenCase& problem) : formula_(formula) {
    Vertices reversed = all_variables(problem.model);
    std::ranges::reverse(reversed);
    joint_ = Enumeration::of(problem.model, {})->joint(reversed);
    for (const VertexId v : problem.hidden) {
      EXPECT_THAT(vertices_of(formula), testing::Not(testing::Contains(v)));
    }
  }

  long double of(std::size_t position, unsigned states) const {
    const FormulaTerm& term = formula_.terms[position];
    if (term.kind == FormulaTerm::Kind::kProbability) {
      return margin(bits(term.subject) | bits(term.given), states) /
             margin(bits(term.given), states);
    }
    if (term.kind == FormulaTerm::Kind::kRatio) {
      return of(term.operands[0], states) / of(term.operands[1], states);
    }
    const unsigned summed = bits(term.summed);
    long double total = 0;
    for (unsigned setting = 0; setting <= summed; ++setting) {
      if ((setting & ~summed) != 0) continue;
      long double product = 1;
      for (const std::size_t factor : term.operands) {
        product *= of(factor, (states & ~summed) | setting);
      }
      total += product;
    }
    return total;
  }

 private:
  static unsigned bits(const Vertices& vertices) {
    unsigned mask = 0;
    for (const VertexId v : vertices) mask |= 1U << v;
    return mask;
  }

  long double margin(unsigned mask, unsigned states) const {
    long double total = 0;
    for (unsigned all = 0; all < joint_.size(); ++all) {
      if (((all ^ states) & mask) == 0) total += joint_[all];
    }
    return total;
  }

  const Formula& formula_;
  std::vector<long double> joint_;
};

void expect_true_effect(HiddenCase& problem, const Formula& formula) {
  const Conditions conditions{problem.drawn(problem.estimand.treatments),
                              problem.drawn(problem.estimand.given)};
  const Enumeration truth = Enumeration::of(problem.model, conditions).value();
  unsigned states = 0;
  for (const auto* settings : {&conditions.intervention, &conditions.given}) {
    for (const Setting& setting : *settings) states |= setting.state << setting.variable;
  }
  Outcome score;
  long double expected = 0;
  for (const VertexId& outcome : problem.estimand.outcomes) {
    states |= 1U << outcome;
    score.push_back({outcome, StateId(1)});
    expected += truth.joint({&outcome, 1})[1];
  }
  EXPECT_NEAR(PlainValue(formula, problem).of(formula.terms.size() - 1, states),
              truth.joint(problem.estimand.outcomes).back(), 1e-10);
  const Estimates estimates =
      estimate_arms(read_sample(problem.structure(), source_of(problem.margin())), score,
                    {&conditions.intervention, 1}, conditions.given, {.bootstrap = 0});
  EXPECT_NEAR(estimates.arms[0].intervened.value, expected, 1e-10);
}

TEST(Identification, FormulasOnTheObservedMarginEqualTheTrueEffect) {
  using Method = Identification::Method;
  for (const std::size_t largest_block : {1, 3}) {
    std::map<Method, std::size_t> methods;
    for (std::uint64_t seed = 0; seed < kHiddenModels; ++seed) {
      SCOPED_TRACE(seed);
      HiddenCase problem(seed, largest_block);
      const Identification found = identify(problem.structure(), problem.estimand);
      ++methods[found.method];
      if (found.formula) expect_true_effect(problem, *found.formula);
      if (largest_block == 1) {
        EXPECT_NE(found.verdict, Identification::Verdict::kUnknown);
      }
      const Model fitted = problem.fitted();
      const EffectQuestion question{.targets = problem.estimand.outcomes,
                                    .intervention = problem.drawn(problem.estimand.treatments),
                                    .given = problem.estimand.given};
      EXPECT_EQ(why_unidentified(fitted, question).has_value(), !found.formula);
    }
    for (const Method method : {Method::kNone, Method::kAdjustment, Method::kId, Method::kIdc}) {
      EXPECT_GT(methods[method], 0U) << static_cast<int>(method);
    }
  }
}

Identification identified(const std::string& text, const std::string& treatments,
                          const std::string& given = "") {
  const Structure structure = parse_structure(text);
  const auto ids = [&](const std::string& letters) {
    Vertices vertices;
    for (const char letter : letters) vertices.push_back(structure.outline().id({&letter, 1}));
    return vertices;
  };
  return identify(structure, {ids(treatments), ids("y"), ids(given)});
}

std::string formula_text(const std::string& text, const std::string& treatments,
                         const std::string& given = "") {
  const Identification found = identified(text, treatments, given);
  return format_formula(found.formula.value(), plain_notation(found.structure.names()));
}

TEST(Identification, WritesTheTextbookFormulas) {
  EXPECT_EQ(formula_text("t -> y; x -> t; x -> y", "t"), "Σ_{x} p(y | t, x) p(x)");
  EXPECT_EQ(formula_text("t -> m -> y; t <-> y", "t"), "Σ_{m} p(m | t) Σ_{t'} p(y | t', m) p(t')");
  EXPECT_EQ(formula_text("t <-> y", "t"), "p(y)");
  EXPECT_EQ(formula_text("t -> y; x -> t; x -> y", "t", "x"), "p(y | t, x)");
  EXPECT_EQ(formula_text("w -> z -> t -> y; w <-> t; w <-> y", "t"),
            "Σ_{z} p(z) [Σ_{w} p(t, y | w, z) p(w)] / [Σ_{w} p(t | w, z) p(w)]");
  EXPECT_EQ(formula_text("a -> l -> b -> y; a -> y; l <-> y", "ab"),
            "Σ_{l} p(y | a, l, b) p(l | a)");
}

TEST(Identification, SaysUnknownOnlyOutsideTheCompleteAlgorithms) {
  using Verdict = Identification::Verdict;
  EXPECT_EQ(identified("t -> m -> a -- y; t <-> m", "t").verdict, Verdict::kNotIdentified);
  EXPECT_EQ(identified("t -> y -- a; t <-> y", "t").verdict, Verdict::kNotIdentified);
  EXPECT_EQ(identified("t -- y; t <-> y", "t").verdict, Verdict::kUnknown);
  EXPECT_EQ(identified("t -> m -> w -> a -- y; t <-> w", "t").verdict, Verdict::kIdentified);
  EXPECT_EQ(identified("z <- t -> y -> z; t <-> z", "t").verdict, Verdict::kIdentified);
  EXPECT_EQ(identified("z <- t -> y -> z; t <-> z", "t", "z").verdict, Verdict::kNotIdentified);
}

TEST(Identification, ProjectsHiddenVerticesAway) {
  const Structure projection =
      latent_projection(parse_structure("a -> u -> b; u -> v -> c; c -- d; hidden u, v"));
  const Statements expected = parse_structure("a -> b; a -> c; c -- d; b <-> c").statements();
  EXPECT_EQ(format_structure(projection), format_structure(Structure(expected)));
  EXPECT_THAT([] { latent_projection(parse_structure("a -- u; hidden u")); },
              fails_with<NoAnswerError>("'u' has a line"));
}

TEST(Identification, AFixedPolicyIsGuardedLikeASetting) {
  for (std::uint64_t seed = 0; seed < kHiddenModels / 5; ++seed) {
    HiddenCase problem(seed, 1 + seed % 3);
    const Model fitted = problem.fitted();
    const VertexId treatment = problem.estimand.treatments[0];
    const Vertices& targets = problem.estimand.outcomes;
    EXPECT_EQ(why_unidentified(fitted, {targets, problem.drawn({treatment})}).has_value(),
              why_unidentified(fitted, {targets, {}, {}, {{{}, {treatment}}}}).has_value());
  }
}

}  // namespace
}  // namespace hyperdo::test
