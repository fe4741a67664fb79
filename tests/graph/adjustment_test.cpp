#include "hyperdo/graph/adjustment.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "hyperdo/model/structure.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

using Chosen = std::vector<VertexId>;
using SetVerdict = SetCheck::Verdict;
using SetFault = SetCheck::Fault;

constexpr int kAdjustmentTrials = test::kIsSanitized ? 100 : 1000;

/// The effect of X on Y in a structure, with sets spelled as runs of one-letter names.
struct Lettered {
  explicit Lettered(const std::string& text) : structure(parse_structure(text)) {}

  Chosen ids(const std::string& letters) const {
    Chosen set;
    for (const char letter : letters) set.push_back(structure.outline().id({&letter, 1}));
    return set;
  }
  std::string spelled(const std::optional<Chosen>& set) const {
    if (!set) return "none";
    std::string letters;
    for (const VertexId v : *set)
      letters += v < structure.names().size() ? structure.names()[v] : "?";
    return letters;
  }
  SetCheck check(const std::string& set) const {
    return check_adjustment(structure, x, y, ids(set));
  }
  SetCheck door(const std::string& set) const {
    return check_front_door(structure, x, y, ids(set));
  }
  std::string minimal() const { return spelled(minimal_adjustment_set(structure, x, y)); }
  std::string optimal() const { return spelled(optimal_adjustment_set(structure, x, y)); }
  std::string found_door() const { return spelled(front_door_set(structure, x, y)); }

  Structure structure;
  Chosen x = ids("X");
  Chosen y = ids("Y");
};

TEST(Adjustment, FindsTheMinimalOptimalAndForbiddenSets) {
  const Lettered m("Z -> X; Z -> Y; X -> Y; X -> D; Y -> D; W -> Y");
  EXPECT_EQ(m.minimal(), "Z");
  EXPECT_EQ(m.optimal(), "ZW");
  EXPECT_EQ(m.spelled(forbidden_for_adjustment(m.structure, m.x, m.y)), "D");
  EXPECT_EQ(m.check("ZD").forbidden, m.ids("D")[0]);
  EXPECT_EQ(m.spelled(m.check("W").route->vertices), "XZY");
  EXPECT_EQ(Lettered("X -> Y").minimal(), "");
  EXPECT_EQ(Lettered("X -> Y; X <-> Y").minimal(), "none");
  EXPECT_EQ(Lettered("X -> Y; X -> D").check("D").verdict, SetVerdict::kValid);
}

TEST(Adjustment, ClaimsAnOptimumOnlyWhereATheoremGivesOne) {
  EXPECT_EQ(Lettered("X -> Y; A -> X; B -> A; U -> B; U -> Y; hidden U").optimal(), "B");
  EXPECT_EQ(Lettered("X -> Y; A -> X; A -> B; B <-> Y").optimal(), "none");
  EXPECT_EQ(Lettered("A -> X; A -> Y").optimal(), "none");
  EXPECT_EQ(Lettered("X -> Y; A -> Y; A -- B").optimal(), "none");
}

TEST(Adjustment, WithLinesAFailureIsUnknown) {
  const Lettered chain("A -> B; B -- X; X -> Y; A -> Y");
  EXPECT_EQ(chain.minimal(), "A");
  EXPECT_EQ(chain.check("").verdict, SetVerdict::kUnknown);
  EXPECT_EQ(chain.spelled(chain.check("").route->vertices), "XBAY");
  EXPECT_EQ(chain.check("AB").fault, SetFault::kForbidden);
  EXPECT_EQ(chain.door("B").verdict, SetVerdict::kUnknown);
}

TEST(Adjustment, RefusesBadSets) {
  const Lettered m("X -> Y; U -> X; hidden U");
  EXPECT_THAT([&] { m.check("U"); }, test::fails_with<InputError>("'U' is hidden"));
  EXPECT_THAT([&] { m.door("Y"); }, test::fails_with<InputError>("'Y' is an outcome"));
  EXPECT_THAT([&] { front_door_set(m.structure, m.x, m.x); }, test::fails_with<InputError>("both"));
  EXPECT_THAT([&] { front_door_set(m.structure, m.x, {}); },
              test::fails_with<InputError>("no outcome"));
}

TEST(FrontDoor, NamesTheConditionThatFails) {
  EXPECT_EQ(Lettered("X -> M -> Y; X <-> Y").found_door(), "M");
  const Lettered shared("X -> M -> Y; X <-> Y; R -> M; R -> Y");
  EXPECT_EQ(shared.door("M").fault, SetFault::kOpenFromSet);
  EXPECT_EQ(shared.spelled(shared.door("M").route->vertices), "MRY");
  EXPECT_EQ(shared.spelled(shared.door("R").route->vertices), "XMY");
  EXPECT_EQ(shared.found_door(), "MR");
  EXPECT_EQ(Lettered("X -> M -> Y; X <-> Y; R -> M; R -> Y; hidden R").found_door(), "none");
  EXPECT_EQ(Lettered("X -> M -> Y; X <-> M").door("M").fault, SetFault::kOpenToSet);
}

TEST(Adjustment, StopsAtTheCapAmongExponentiallyManySets) {
  std::string text = "X -> Y";
  for (int i = 0; i < 500; ++i) text += fmt::format("; X <- a{0} -> b{0} -> Y", i);
  const Lettered wide(text);
  for (const auto list : {minimal_adjustment_sets, all_adjustment_sets}) {
    const AdjustmentSets found = list(wide.structure, wide.x, wide.y, 10, {});
    EXPECT_TRUE(found.is_truncated);
    ASSERT_EQ(found.sets.size(), 10);
    EXPECT_EQ(check_adjustment(wide.structure, wide.x, wide.y, found.sets[9]).verdict,
              SetVerdict::kValid);
  }
}

/// A random binary model, some of it hidden, and the effect of first states on first states.
struct DrawnEffect {
  DrawnEffect(test::Generator& random, const test::Recipe& recipe) : model(random.model(recipe)) {
    Chosen rest = random.some_of(all_variables(model), model.variable_count());
    const auto take = [&](std::size_t count) {
      Chosen taken(rest.end() - count, rest.end());
      rest.resize(rest.size() - count);
      return taken;
    };
    x = take(random.chance(0.7) ? 1 : 2);
    y = take(random.chance(0.8) ? 1 : 2);
    Statements said = structure.statements();
    said.hidden = take(random.below(3));
    structure = Structure(said);
    std::sort(rest.begin(), rest.end());
    subsets = {{}};
    for (const VertexId v : rest) {
      for (Chosen subset : std::vector(subsets)) {
        subset.push_back(v);
        subsets.push_back(subset);
      }
    }
    Conditions done;
    for (const VertexId v : x) done.intervention.push_back({v, {}});
    truth = test::Enumeration::of(model, done)->joint(y)[0];
  }

  /// The error of the back-door or the front-door formula, read from the observed margin alone.
  long double error(const Chosen& set, bool is_front_door) const {
    Chosen scope = x;
    scope.insert(scope.end(), set.begin(), set.end());
    scope.insert(scope.end(), y.begin(), y.end());
    const std::vector<long double> joint = observed.joint(scope);
    const std::size_t xs = 1U << x.size();
    const std::size_t zs = 1U << set.size();
    const std::size_t ys = 1U << y.size();
    std::vector<long double> p_xz(xs * zs);
    std::vector<long double> p_x(xs);
    for (std::size_t i = 0; i < joint.size(); ++i) {
      p_xz[i / ys] += joint[i];
      p_x[i / ys / zs] += joint[i];
    }
    long double sum = 0;
    for (std::size_t i = 0; i < p_xz.size(); ++i) {
      const std::size_t z = i % zs;
      sum += is_front_door ? p_xz[z] / p_x[0] * joint[i * ys] / p_xz[i] * p_x[i / zs]
                           : joint[z * ys] / p_xz[z] * p_xz[i];
    }
    return std::abs(sum - truth);
  }

  Model model;
  test::Enumeration observed = *test::Enumeration::of(model, {});
  Structure structure = structure_of(model);
  Chosen x;
  Chosen y;
  /// Of the other observed vertices.
  std::vector<Chosen> subsets;
  long double truth = 0;
};

std::vector<Chosen> least_of(const std::vector<Chosen>& sets) {
  std::vector<Chosen> least = sets;
  std::erase_if(least, [&](const Chosen& set) {
    return std::ranges::any_of(
        sets, [&](const Chosen& part) { return part != set && std::ranges::includes(set, part); });
  });
  return least;
}

/// Returns how many sets pass.
std::size_t compare_adjustment(const DrawnEffect& drawn) {
  const auto& [model, observed, structure, x, y, subsets, truth] = drawn;
  std::vector<Chosen> valid;
  for (const Chosen& set : subsets) {
    const SetVerdict verdict = check_adjustment(structure, x, y, set).verdict;
    if (verdict == SetVerdict::kValid) valid.push_back(set);
    if (verdict == SetVerdict::kUnknown) continue;
    EXPECT_EQ(drawn.error(set, false) < 1e-17, verdict == SetVerdict::kValid)
        << drawn.error(set, false) << "\n"
        << format_structure(structure);
  }
  const AdjustmentSets all = all_adjustment_sets(structure, x, y, valid.size());
  EXPECT_FALSE(all.is_truncated);
  EXPECT_TRUE(std::ranges::is_permutation(all.sets, valid));
  EXPECT_TRUE(std::ranges::is_permutation(minimal_adjustment_sets(structure, x, y, 99).sets,
                                          least_of(valid)));
  if (const auto best = optimal_adjustment_set(structure, x, y)) {
    EXPECT_EQ(std::ranges::count(valid, *best), 1);
    // No set knows more of the outcomes than the best, or less of the treatments.
    for (const Chosen& set : valid) {
      Chosen extra;
      Chosen lacking;
      std::ranges::set_difference(set, *best, std::back_inserter(extra));
      std::ranges::set_difference(*best, set, std::back_inserter(lacking));
      Chosen given = *best;
      given.insert(given.end(), x.begin(), x.end());
      EXPECT_TRUE(separated(structure.outline(), y, extra, given));
      EXPECT_TRUE(separated(structure.outline(), x, lacking, set));
    }
  }
  return valid.size();
}

constexpr test::Recipe kBinaryDag{.variables = 7,
                                  .fewest_states = 2,
                                  .most_states = 2,
                                  .largest_block = 1,
                                  .largest_tail = 3,
                                  .extra_hyperedges = 0};

TEST(Adjustment, OnDagsExactlyTheListedSetsGiveTheEffect) {
  test::Generator random(1);
  std::size_t sets = 0;
  for (int i = 0; i < kAdjustmentTrials; ++i) sets += compare_adjustment({random, kBinaryDag});
  EXPECT_GT(sets, kAdjustmentTrials);
}

TEST(Adjustment, OnHypergraphsEachListedSetGivesTheEffect) {
  test::Generator random(2);
  test::Recipe recipe = kBinaryDag;
  recipe.largest_block = 3;
  recipe.largest_tail = 2;
  std::size_t sets = 0;
  for (int i = 0; i < kAdjustmentTrials; ++i) sets += compare_adjustment({random, recipe});
  EXPECT_GT(sets, kAdjustmentTrials);
}

TEST(FrontDoor, EachSetGivesTheEffectAndAMinimalOneIsFound) {
  test::Generator random(3);
  int with_mediators = 0;
  for (int i = 0; i < kAdjustmentTrials; ++i) {
    const DrawnEffect drawn(random, kBinaryDag);
    std::vector<Chosen> valid;
    for (const Chosen& set : drawn.subsets) {
      const SetCheck check = check_front_door(drawn.structure, drawn.x, drawn.y, set);
      ASSERT_EQ(check.route.has_value(), check.verdict == SetVerdict::kInvalid);
      if (check.route) continue;
      valid.push_back(set);
      EXPECT_LT(drawn.error(set, true), 1e-17);
    }
    const std::optional<Chosen> found = front_door_set(drawn.structure, drawn.x, drawn.y);
    ASSERT_EQ(found.has_value(), !valid.empty());
    if (!found) continue;
    EXPECT_EQ(std::ranges::count(least_of(valid), *found), 1);
    with_mediators += found->empty() ? 0 : 1;
  }
  EXPECT_GT(with_mediators, kAdjustmentTrials / 100);
}

}  // namespace
}  // namespace hyperdo
