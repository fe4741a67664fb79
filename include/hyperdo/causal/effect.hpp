#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"

namespace hyperdo {

/// An outcome under two interventions, its arms.
struct Experiment {
  Outcome outcome;
  /// Each arm is any mix of settings, shifts and a policy, or nothing.
  Conditions treated = {};
  Conditions baseline = {};
  /// The subgroup: evidence that is seen in both arms, after their interventions.
  std::vector<Setting> given = {};
  std::vector<Likelihood> likelihoods = {};

  /// Each arm's conditions, with the subgroup's.
  std::array<Conditions, 2> arms() const;
  /// The same with each arm's settings as evidence.
  Experiment merely_seen() const;
};

/// Adds the setting to the treated arm. Unless the baseline sets that variable already, it gets a
/// category's other state, or a measurement's value less one. Throws InputError if a category has
/// not two states, unless both are given.
void add_treatment(Experiment& experiment, const Model& model, const Setting& treated);
/// The same for a category's second state, or for one unit more of a measurement. By default that
/// starts from its mean, rounded down to a whole number.
void add_treatment(Experiment& experiment, const Model& model, VertexId variable);

/// The variables whose own mechanisms either arm changes, in increasing order.
std::vector<VertexId> treated_variables(const Experiment& experiment);

struct Expectation {
  double mean = 0;
  /// The expected number of the outcome's variables that show no event. For a probability this is
  /// 1 - mean, without the cancellation. NaN for measurements.
  double complement = 0;
};

Expectation expectation(const Engine& engine, const Outcome& outcome,
                        const Conditions& conditions = {}, const QueryOptions& options = {});

/// A ratio is NaN or infinite if it divides by zero, and a sum score's odds ratio is NaN.
/// Measurements have neither, since their zero may be arbitrary.
struct Contrast {
  double treated = NAN;
  double baseline = NAN;
  double difference = NAN;
  double ratio = NAN;
  double odds_ratio = NAN;

  /// The members, in order.
  std::array<double, 5> numbers() const {
    return {treated, baseline, difference, ratio, odds_ratio};
  }
};

Contrast contrast(const Outcome& outcome, Expectation treated, Expectation baseline);

/// Throws what `Engine::marginals` throws.
Contrast effect(const Engine& engine, const Experiment& experiment,
                const QueryOptions& options = {});

/// The same by sampling, with a mean for each of `Contrast::numbers`.
Sampling sampled_effect(const Model& model, const Experiment& experiment,
                        const SampleOptions& options = {});

/// The same contrast if each arm's settings are merely seen. Nothing if an arm has a shift or a
/// policy, which cannot be seen, or if what it sets never occurs in the subgroup.
std::optional<Contrast> association(const Engine& engine, const Experiment& experiment,
                                    const QueryOptions& options = {});

}  // namespace hyperdo
