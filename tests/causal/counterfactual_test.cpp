#include "hyperdo/causal/counterfactual.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string>

#include "causal/transport.hpp"
#include "causal/twin_bounds.hpp"
#include "support/builder.hpp"
#include "support/errors.hpp"
#include "support/models.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo {
namespace {

constexpr int kCounterfactualTrials = test::kIsSanitized ? 150 : 1000;
constexpr double kSlack = 1e-12;

auto spans(double lower, double upper) {
  return testing::FieldsAre(testing::DoubleNear(lower, kSlack), testing::DoubleNear(upper, kSlack),
                            true);
}

void expect_within(double truth, const Bounds& bounds) {
  EXPECT_GE(truth, bounds.lower - kSlack);
  EXPECT_LE(truth, bounds.upper + kSlack);
}

/// A structural model: each variable is a function of earlier ones and of its own fair die.
struct Mechanisms {
  static constexpr std::size_t kFaces = 3;
  using Responses = std::array<std::size_t, kFaces>;
  /// A state for each variable.
  using Case = std::vector<std::size_t>;

  Mechanisms(test::Generator& random, std::size_t count, std::size_t most_states,
             double deterministic) {
    std::vector<VertexId> earlier;
    for (VertexId v; v < count; ++v) {
      sizes.push_back(2 + random.below(most_states - 1));
      parents.push_back(random.some_of(earlier, 1 + random.below(2)));
      earlier.push_back(v);
      std::size_t rows = 1;
      for (const VertexId parent : parents[v]) rows *= sizes[parent];
      const bool ignores_die = v > 0 && random.chance(deterministic);
      for (Responses& row : responses.emplace_back(rows)) {
        for (std::size_t& state : row) state = random.below(sizes[v]);
        if (ignores_die) row.fill(row[0]);
      }
      dice_count *= kFaces;
    }
  }

  Model network() const {
    std::vector<Variable> variables;
    std::vector<Potential> potentials;
    for (VertexId v; v < sizes.size(); ++v) {
      variables.push_back({"v" + std::to_string(v), {"0", "1", "2"}});
      variables[v].states.resize(sizes[v]);
      potentials.push_back({parents[v], {v}, {}});
      for (const Responses& row : responses[v]) {
        for (std::size_t s = 0; s < sizes[v]; ++s) {
          potentials[v].table.push_back(static_cast<double>(std::ranges::count(row, s)));
        }
      }
    }
    return {variables, potentials};
  }

  Case run(std::size_t dice, const std::vector<Setting>& intervention = {}) const {
    Case states(sizes.size());
    for (std::size_t v = 0; v < sizes.size(); ++v, dice /= kFaces) {
      std::size_t row = 0;
      for (const VertexId parent : parents[v]) row = row * sizes[parent] + states[parent];
      states[v] = responses[v][row][dice % kFaces];
      for (const Setting& set : intervention) {
        if (set.variable == v) states[v] = set.state;
      }
    }
    return states;
  }

  /// The distribution of the first target.
  std::vector<double> truth(const CounterfactualQuestion& question) const {
    const VertexId target = question.targets[0];
    std::vector<double> shares(sizes[target]);
    for (std::size_t dice = 0; dice < dice_count; ++dice) {
      const Case actual = run(dice);
      const auto holds = [&](const Setting& seen) { return actual[seen.variable] == seen.state; };
      if (std::ranges::all_of(question.seen, holds))
        ++shares[run(dice, question.intervention)[target]];
    }
    const double total = std::reduce(shares.begin(), shares.end());
    for (double& share : shares) share /= total;
    return shares;
  }

  /// About the last variable, in a case that can occur.
  CounterfactualQuestion question(test::Generator& random) const {
    const VertexId target(sizes.size() - 1);
    std::vector<VertexId> variables;
    for (VertexId v; v < target; ++v) variables.push_back(v);
    CounterfactualQuestion asked{{target}};
    for (const VertexId v : random.some_of(variables, 1 + random.below(2))) {
      asked.intervention.push_back({v, StateId(random.below(sizes[v]))});
    }
    const Case actual = run(random.below(dice_count));
    for (VertexId v; v <= target; ++v) {
      if (random.chance(v == target ? 0.8 : 0.3)) asked.seen.push_back({v, StateId(actual[v])});
    }
    return asked;
  }

  std::vector<std::size_t> sizes;
  std::vector<std::vector<VertexId>> parents;
  /// By variable, and then by the parents' states.
  std::vector<std::vector<Responses>> responses;
  std::size_t dice_count = 1;
};

Model confounded_network() {
  return test::Builder()
      .add({}, {"Z"}, {.5, .5})
      .add({"Z"}, {"X"}, {.8, .2, .2, .8})
      .add({"X", "Z"}, {"Y"}, {.9, .1, .5, .5, .7, .3, .1, .9})
      .model();
}

TEST(Counterfactual, GivesBoundsUnlessConsistencyDecides) {
  const Model model = confounded_network();
  const auto chance = [&](const std::vector<Setting>& seen, const char* state) {
    return counterfactual(Engine(model), {{model.id("Y")}, seen, {model.setting("X", state)}})[1];
  };
  const Setting x = model.setting("X", "1");
  const Setting y = model.setting("Y", "1");
  EXPECT_THAT(chance({x, y, model.setting("Z", "1")}, "0"), spans(4. / 9, 5. / 9));
  EXPECT_THAT(chance({x, y}, "1"), testing::FieldsAre(1, 1, true));
  EXPECT_THAT(chance({}, "1"), spans(.6, .6));
}

TEST(Causation, IsTianAndPearlsWithinEachStratum) {
  const Model model = confounded_network();
  const Causation found =
      causation(Engine(model), {model.setting("X", "1"), model.setting("Y", "1")});
  // By stratum, the share who respond lies in [.2, .3] and in [.4, .5].
  EXPECT_THAT(*found.necessity, spans((.1 * .2 + .4 * .4) / .39, (.1 * .3 + .4 * .5) / .39));
  EXPECT_THAT(*found.sufficiency, spans((.4 * .2 + .1 * .4) / .41, (.4 * .3 + .1 * .5) / .41));
  EXPECT_THAT(found.necessity_and_sufficiency, spans(.3, .4));
}

TEST(Counterfactual, RefusesLinesThatTheInterventionReaches) {
  const Model model = test::example2();
  const auto ask = [&](const char* target) {
    return counterfactual(
        Engine(model),
        {{model.id(target)}, {model.setting("b", "no")}, {model.setting("a", "no")}});
  };
  EXPECT_THAT([&] { ask("e"); }, test::fails_with<NoAnswerError>("c, d, e", "equilibrium"));
  EXPECT_THAT(ask("b")[0], spans(1, 1));
}

TEST(Counterfactual, ANoisyMechanismCountsAsItsTable) {
  const VertexId x(0);
  const VertexId y(1);
  const Model model({{"X", {"0", "1"}}, {"Y", {"0", "1"}}},
                    {{{x}, {y}, {}, Noisy{{1, 0, .2, .8, .5, .5}}}});
  const StateId on(1);
  const Twin twin = twin_of(model, worlds_of({{y}, {{x, on}, {y, on}}, {{x, {}}}}));
  const OpenPart part = open_part(twin, twin.targets[0]);
  EXPECT_THAT(coupled_bounds(Engine(twin.model), twin, part, {}).value()[1], spans(4. / 9, 5. / 9));
}

TEST(Counterfactual, SurvivesEvidenceBelowTheRangeOfDoubles) {
  test::Builder builder;
  builder.add({}, {"X"}, {.5, .5}).add({"X"}, {"Y"}, {.5, .5, .1, .9});
  CounterfactualQuestion question{{VertexId(1)}, {{VertexId(0), StateId(1)}}, {{}}};
  for (int i = 0; i < 200; ++i) {
    const std::string sign = "s" + std::to_string(i);
    builder.add({"Y"}, {sign}, {1e-5, 1, 1e-3, 1});
    question.seen.push_back({builder.variable(sign), StateId(0)});
  }
  EXPECT_THAT(counterfactual(Engine(builder.model()), question)[1], spans(4. / 9, 5. / 9));
}

TEST(Counterfactual, TheTruthLiesInTheBoundsAndThoseInFrechets) {
  test::Generator random(1);
  int narrower = 0;
  for (int trial = 0; trial < kCounterfactualTrials; ++trial) {
    SCOPED_TRACE(trial);
    const Mechanisms world(random, 5, 3, 0.2);
    const CounterfactualQuestion question = world.question(random);
    const Model model = world.network();
    const std::vector<Bounds> bounds = counterfactual(Engine(model), question);
    const std::vector<double> truth = world.truth(question);
    for (std::size_t s = 0; s < truth.size(); ++s) expect_within(truth[s], bounds[s]);

    const Twin twin = twin_of(model, worlds_of(question));
    const OpenPart part = open_part(twin, twin.targets[0]);
    if (!part.is_open[part.target]) continue;
    const std::vector<Bounds> wide = stratified_bounds(Engine(twin.model), twin, part, {});
    for (std::size_t s = 0; s < truth.size(); ++s) {
      expect_within(bounds[s].lower, wide[s]);
      expect_within(bounds[s].upper, wide[s]);
    }
    narrower += bounds[0].upper < wide[0].upper - kSlack ? 1 : 0;
  }
  EXPECT_GT(narrower, 0);
}

TEST(Counterfactual, DeterministicMechanismsGiveThePoint) {
  test::Generator random(2);
  for (int trial = 0; trial < kCounterfactualTrials / 5; ++trial) {
    const Mechanisms world(random, 5, 3, 1);
    const CounterfactualQuestion question = world.question(random);
    const Bounds bounds = counterfactual(Engine(world.network()), question)[0];
    EXPECT_TRUE(bounds.is_point());
    EXPECT_NEAR(bounds.lower, world.truth(question)[0], kSlack);
  }
}

/// The range of the truth over the mechanisms in which each row rises or falls with the die.
Bounds monotone_range(Mechanisms world, const CounterfactualQuestion& question) {
  std::vector<Mechanisms::Responses*> free_rows;
  for (auto& rows : world.responses) {
    for (auto& row : rows) {
      std::ranges::sort(row);
      if (&row != rows.data() && row.front() != row.back()) free_rows.push_back(&row);
    }
  }
  Bounds range{1, 0};
  for (std::size_t choice = 0; choice < std::size_t{1} << free_rows.size(); ++choice) {
    if (choice > 0) std::ranges::reverse(*free_rows[std::countr_zero(choice)]);
    const double truth = world.truth(question)[0];
    range = {std::min(range.lower, truth), std::max(range.upper, truth)};
  }
  return range;
}

TEST(Counterfactual, SharpBoundsAreAttained) {
  test::Generator random(3);
  int sharp = 0;
  for (int trial = 0; trial < kCounterfactualTrials / 2; ++trial) {
    const Mechanisms world(random, 4, 2, 0.1);
    const CounterfactualQuestion question = world.question(random);
    const Bounds bounds = counterfactual(Engine(world.network()), question)[0];
    if (!bounds.is_sharp || bounds.is_point()) continue;
    ++sharp;
    const Bounds range = monotone_range(world, question);
    EXPECT_THAT(bounds, spans(range.lower, range.upper)) << trial;
  }
  EXPECT_GT(sharp, kCounterfactualTrials / 20);
}

TEST(Causation, TheTruthLiesInTheBounds) {
  test::Generator random(4);
  for (int trial = 0; trial < kCounterfactualTrials / 4; ++trial) {
    const Mechanisms world(random, 4, 3, 0.2);
    const VertexId x(random.below(3));
    const VertexId y(3);
    const Setting cause{x, StateId(1)};
    const Setting absence{x, StateId(0)};
    const Causation found = causation(Engine(world.network()), {cause, {y, {}}, absence.state});
    // Among the cases of necessity, of sufficiency, and all: how many, and how many respond.
    std::array<double, 3> cases{};
    std::array<double, 3> responding{};
    for (std::size_t dice = 0; dice < world.dice_count; ++dice) {
      const Mechanisms::Case actual = world.run(dice);
      const bool responds = world.run(dice, {cause})[y] == 0 && world.run(dice, {absence})[y] != 0;
      const std::array is_case{actual[x] == 1 && actual[y] == 0, actual[x] == 0 && actual[y] != 0,
                               true};
      for (std::size_t i = 0; i < 3; ++i) {
        cases[i] += is_case[i] ? 1 : 0;
        responding[i] += is_case[i] && responds ? 1 : 0;
      }
    }
    const std::array<std::optional<Bounds>, 3> bounds{found.necessity, found.sufficiency,
                                                      found.necessity_and_sufficiency};
    for (std::size_t i = 0; i < 3; ++i) {
      ASSERT_EQ(bounds[i].has_value(), cases[i] > 0);
      if (bounds[i]) expect_within(responding[i] / cases[i], *bounds[i]);
    }
  }
}

TEST(Transport, EqualsTheBestAssignmentOfEqualShares) {
  constexpr std::size_t kShares = 7;
  constexpr std::size_t kSide = 4;
  test::Generator random(5);
  Transport transport;
  for (int trial = 0; trial < kCounterfactualTrials / 5; ++trial) {
    std::array<std::size_t, kShares> from{};
    std::array<std::size_t, kShares> to{};
    std::vector<double> rows(kSide);
    std::vector<double> columns(kSide);
    for (std::size_t& row : from) rows[row = random.below(kSide)] += 1.0 / kShares;
    for (std::size_t& column : to) columns[column = random.below(kSide)] += 1.0 / kShares;
    std::vector<double> costs(kSide * kSide);
    for (double& cost : costs) cost = random.chance(0.3) ? 0 : random.uniform() - 0.5;
    double least = 1;
    std::ranges::sort(to);
    do {
      double sum = 0;
      for (std::size_t i = 0; i < kShares; ++i) sum += costs[from[i] * kSide + to[i]] / kShares;
      least = std::min(least, sum);
    } while (std::next_permutation(to.begin(), to.end()));
    EXPECT_NEAR(transport.least_cost(rows, columns, costs), least, kSlack);
  }
}

}  // namespace
}  // namespace hyperdo
