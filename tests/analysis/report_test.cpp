#include "hyperdo/analysis/report.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "hyperdo/io/files.hpp"
#include "support/builder.hpp"
#include "support/enumerator.hpp"
#include "support/errors.hpp"
#include "support/random_models.hpp"
#include "support/trials.hpp"

namespace hyperdo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expect_enumerated_outlook(const Report& report, const Outlook& outlook,
                               const Conditions& conditions) {
  const auto truth = Enumeration::of(report.model, conditions);
  ASSERT_EQ(outlook.has_answer, truth && truth->evidence() > 0);
  EXPECT_EQ(outlook.reason.empty(), outlook.has_answer);
  EXPECT_EQ(outlook.expected.has_value(), outlook.has_answer);
  if (!outlook.has_answer) return;
  for (const VertexId variable : all_variables(report.model)) {
    const std::vector<double>* own = outlook.find(variable);
    const std::vector<double>& found = own != nullptr ? *own : *report.baseline.find(variable);
    const std::vector<long double> expected = truth->joint({&variable, 1});
    for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-10);
  }
  const Setting event = report.experiment.outcome[0];
  EXPECT_NEAR(*outlook.expected, truth->joint({&event.variable, 1})[event.state], 1e-10);
}

TEST(Report, EveryInterventionAgreesWithEnumeration) {
  Generator random(31);
  std::size_t unanswered = 0;
  for (int trial = 0; trial < (unanswered > 0 ? trials(40) : 40); ++trial) {
    const Report report = make_report(Engine(random.model({.zeros = trial % 2 == 0 ? 0.25 : 0})));
    expect_enumerated_outlook(report, report.baseline, {});
    if (!report.baseline.has_answer) continue;
    EXPECT_EQ(report.interventions.size(),
              every_state(report.model, all_variables(report.model)).size());
    for (const auto& [setting, done, seen] : report.interventions) {
      expect_enumerated_outlook(report, done, {.intervention = {setting}});
      expect_enumerated_outlook(report, seen, {.given = {setting}});
      if (!seen.has_answer) ++unanswered;
    }
  }
  EXPECT_GT(unanswered, 0);
}

/// weak and strong act on y, which acts on nothing; idle acts on neither.
Model weak_and_strong() {
  Builder builder;
  builder.variable("idle");
  builder.variable("weak");
  builder.variable("strong", 3);
  return builder.add({"weak", "strong"}, {"y"}, {5, 5, 1, 9, 8, 2, 4, 6, 1, 19, 7, 3}).model();
}

std::string offered_in(const Report& report) {
  std::vector<Setting> settings;
  settings.reserve(report.interventions.size());
  for (const DoneAndSeen& each : report.interventions) settings.push_back(each.setting);
  return describe(report.model, settings);
}

TEST(Report, DefaultsToTheLastEffectAndItsStrongestCause) {
  const Model model = weak_and_strong();
  const Report report = make_report(Engine(model));
  EXPECT_TRUE(report.chose_outcome && report.chose_treatment);
  EXPECT_THAT(report.experiment.outcome, ElementsAre(model.setting("y", "1")));
  EXPECT_THAT(report.experiment.treated.intervention, ElementsAre(model.setting("strong", "1")));
  EXPECT_THAT(report.experiment.baseline.intervention, ElementsAre(model.setting("strong", "2")));
  EXPECT_NEAR(report.effect.result->effects[0].contrast.value.difference, 0.675, 1e-12);

  const Report named = make_report(Engine(model), {.treatments = {model.id("strong")}});
  EXPECT_THAT(named.experiment.treated.intervention, ElementsAre(model.setting("strong", "2")));
  EXPECT_THAT(named.experiment.baseline.intervention, ElementsAre(model.setting("strong", "0")));
}

TEST(Report, OffersTheTreatmentAndThenWhatMattersMost) {
  const Model model = weak_and_strong();
  const Engine engine(model);
  EXPECT_EQ(offered_in(make_report(engine, {.max_interventions = 5})),
            "weak=0, weak=1, strong=0, strong=1, strong=2");
  const Report report =
      make_report(engine, {.treatments = {model.id("idle")}, .max_interventions = 4});
  EXPECT_EQ(offered_in(report), "idle=0, idle=1, strong=1, strong=2");
  EXPECT_EQ(report.possible_interventions, 9);
}

TEST(Report, StoresOnlyWhatChanges) {
  const Model model = load("examples/kidney_stones.json");
  const Report report = make_report(Engine(model));
  const DoneAndSeen& open = report.interventions[2];
  ASSERT_EQ(open.setting, model.setting("treatment", "open"));
  EXPECT_EQ(open.done.find(model.id("size")), nullptr);
  EXPECT_NE(open.seen.find(model.id("size")), nullptr);
}

TEST(Report, APartPastALimitHasAReason) {
  const Report report = make_report(Engine(weak_and_strong()), {.query = {.memory_limit = 1}});
  EXPECT_FALSE(report.effect.result || report.ranked.result || report.baseline.has_answer);
  EXPECT_THAT(report.effect.reason, HasSubstr("limit"));
  EXPECT_THAT(report.interventions.at(0).done.reason, HasSubstr("limit"));
}

TEST(Report, BadOptionsAreErrors) {
  const Model model = weak_and_strong();
  const auto with = [&](const ReportOptions& options) {
    return [&model, options] { make_report(Engine(model), options); };
  };
  EXPECT_THAT(with({.versus = {model.setting("weak", "0")}}),
              fails_with<InputError>("'weak'", "no treatment"));
  EXPECT_THAT(with({.level = 0.9}), fails_with<InputError>("resamples"));
  EXPECT_THAT(with({.treatments = {VertexId(9)}}), fails_with<InputError>("9"));
}

}  // namespace
}  // namespace hyperdo::test
