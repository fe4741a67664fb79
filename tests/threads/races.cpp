#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <barrier>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "support/builder.hpp"
#include "support/gaussian_models.hpp"
#include "support/noisy_models.hpp"

namespace hyperdo::test {
namespace {

using Numbers = std::vector<double>;
using Asking = std::function<Numbers(const Engine&)>;

constexpr std::size_t kAskers = 4;

/// Threads ask one new engine everything, and must get what a lone caller gets. In step they all
/// make and use the same plan at once; out of step they mix different questions.
void ask_together(const Model& model, const std::vector<Asking>& questions) {
  std::vector<std::vector<std::pair<std::size_t, Numbers>>> answers(kAskers);
  for (const bool in_step : {true, false}) {
    const Engine shared(model);
    std::barrier start(kAskers);
    std::vector<std::jthread> askers;
    askers.reserve(kAskers);
    for (std::size_t asker = 0; asker < kAskers; ++asker) {
      askers.emplace_back([&, asker] {
        for (std::size_t turn = 0; turn < questions.size(); ++turn) {
          const std::size_t asked = (turn + (in_step ? 0 : asker)) % questions.size();
          start.arrive_and_wait();
          answers[asker].emplace_back(asked, questions[asked](shared));
        }
      });
    }
  }
  // This comes last, so that the threads find whatever is made on first use still unmade.
  std::vector<Numbers> alone;
  alone.reserve(questions.size());
  for (const Asking& question : questions) alone.push_back(question(Engine(model)));
  for (const auto& of_asker : answers) {
    for (const auto& [asked, numbers] : of_asker) {
      EXPECT_THAT(numbers, testing::Pointwise(testing::DoubleNear(1e-10), alone[asked])) << asked;
    }
  }
}

Asking marginals_of(const std::vector<VertexId>& targets, const Conditions& conditions = {}) {
  return [=](const Engine& engine) { return engine.marginals(targets, conditions).probabilities; };
}

Asking estimates_of(const std::vector<VertexId>& targets, const Conditions& conditions,
                    const QueryOptions& options = {}) {
  return [=](const Engine& engine) {
    const SampleOptions rough{.precision = 0.05, .query = options};
    return sampled_marginals(engine.model(), targets, conditions, rough).answer.probabilities;
  };
}

Asking drawn_values_of(VertexId target, const Conditions& conditions) {
  return [=](const Engine& engine) {
    Numbers drawn;
    const bool is_measurement = engine.model().is_measurement(target);
    sample(engine.model(), std::vector{target}, 5000, conditions, {}, [&](const SampledRows& rows) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        drawn.push_back(is_measurement ? rows.measurement(target)[i] : rows.column(target)[i]);
      }
    });
    return drawn;
  };
}

/// The questions that every kind of model takes. There are more shifts than an engine remembers.
std::vector<Asking> usual_questions(Setting cause, Setting sign, VertexId target) {
  const std::vector targets{target};
  EvidenceRows rows{.columns = {cause.variable, sign.variable}, .row_count = 300, .states = {}};
  for (std::size_t cell = 0; cell < 2 * rows.row_count; ++cell) {
    rows.states.push_back(cell % 5 == 0 ? EvidenceRows::kMissing : 0);
    rows.values.push_back(static_cast<double>(cell % 7));
  }
  return {
      marginals_of(targets),
      marginals_of(targets, {.given = {sign}}),
      marginals_of(targets, {.intervention = {cause}, .given = {sign}}),
      marginals_of(targets, {.shifts = {{cause, 0.5}}}),
      marginals_of(targets, {.shifts = {{cause, 1}}}),
      marginals_of(targets, {.given = {sign}, .shifts = {{cause, 2}}}),
      [=](const Engine& engine) { return engine.marginals_by_row(targets, rows).probabilities; },
      drawn_values_of(target, {.intervention = {cause}, .given = {sign}}),
  };
}

std::string cell_name(int row, int column) { return std::to_string(100 * row + column); }

/// A square Markov network, on one corner of which "cause" acts.
Model driven_grid(int side) {
  Builder builder;
  builder.add({}, {"cause"}, {2, 1}).add({"cause"}, {"0"}, {1, 2, 4, 1});
  for (int i = 0; i < side; ++i) {
    for (int j = 1; j < side; ++j) {
      builder.add({}, {cell_name(i, j - 1), cell_name(i, j)}, {5, 4, 4, 6});
      builder.add({}, {cell_name(j - 1, i), cell_name(j, i)}, {5, 4, 4, 6});
    }
  }
  return builder.model();
}

TEST(Races, Categories) {
  const Model model = driven_grid(4);
  const std::vector pair{model.id("101"), model.id("303")};
  auto questions = usual_questions(model.setting("cause", "1"), model.setting("1", "0"), pair[0]);
  questions.push_back(estimates_of(pair, {}));
  questions.emplace_back([&](const Engine& engine) { return engine.joint(pair).probabilities; });
  questions.emplace_back(
      [&](const Engine& engine) { return Numbers{engine.most_probable(pair).log_probability}; });
  ask_together(model, questions);
}

TEST(Races, MorePlansThanAnEngineKeeps) {
  const Model model = driven_grid(6);
  std::vector<Asking> questions;
  for (VertexId id; id < model.variable_count(); ++id) questions.push_back(marginals_of({id}));
  ask_together(model, questions);
}

TEST(Races, StepsThatAreSharedBetweenThreads) {
  Builder builder;
  for (const char* name : {"a", "b", "c", "d"}) builder.variable(name, 40);
  Generator random(1);
  Numbers table(std::size_t{40} * 40 * 40);
  for (double& entry : table) entry = 1 + random.uniform();
  builder.add({}, {"a", "b", "c"}, table).add({}, {"b", "c", "d"}, table);
  const Model model = builder.add({}, {"c", "d", "a"}, table).model();
  ask_together(model, {marginals_of({model.id("a"), model.id("b")})});
}

TEST(Races, GibbsSampling) {
  Builder builder;  // Every pair is linked, so that elimination needs a table of them all.
  for (int i = 0; i < 14; ++i) {
    for (int j = 0; j < i; ++j)
      builder.add({}, {cell_name(0, i), cell_name(0, j)}, {21, 20, 20, 21});
  }
  const Model model = builder.model();
  const std::vector targets{model.id("0")};
  const QueryOptions little{.memory_limit = 100};
  ask_together(model, {estimates_of(targets, {}, little)});
  EXPECT_FALSE(sample(model, targets, 1, {}, {.query = little}, [](const auto&) {}).is_exact());
}

TEST(Races, NoisyMechanisms) {
  const Model model = noisy_or(12, 0.2, 0.5, 0.05, 2);
  ask_together(model, usual_questions({model.id("x0"), StateId(1)}, {model.id("y0"), StateId(1)},
                                      model.id("y1")));
}

TEST(Races, Measurements) {
  Generator random(1);
  for (const std::size_t largest_block : {1, 4}) {
    const Model model =
        gaussian_model(random, {.measurements = 40, .largest_block = largest_block});
    std::vector<VertexId> all;
    for (VertexId id; id < model.variable_count(); ++id) all.push_back(id);
    const std::vector three = random.some_of(measurements_among(model, all), 3);
    const Setting sign{three[1], {}, -1};
    auto questions = usual_questions({three[0], {}, 1.5}, sign, three[2]);
    questions.push_back(marginals_of(all, {.given = {sign}}));
    questions.emplace_back([&](const Engine& engine) { return engine.mixture(three).covariances; });
    for (const VertexId set : random.some_of(measurements_among(model, all), 12)) {
      questions.push_back(marginals_of(three, {.intervention = {{set, {}, 1}}}));
    }
    ask_together(model, questions);
  }
}

}  // namespace
}  // namespace hyperdo::test
