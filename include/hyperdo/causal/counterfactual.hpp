#pragma once

#include <optional>
#include <vector>

#include "hyperdo/infer/engine.hpp"

/// A network stands for every structural model that has its conditionals and independent noise for
/// each variable. These agree on interventions, but seldom on counterfactuals.
///
/// Both functions throw as the engine does. They also throw NoAnswerError if the intervention
/// reaches a component with lines that the question involves, or if the answer would rest on a
/// hidden variable of a fit.
namespace hyperdo {

/// Where a probability lies in all of those structural models.
struct Bounds {
  double lower = 0;
  double upper = 1;
  /// Whether each end is known to be attained by one of them.
  bool is_sharp = false;

  bool is_point() const { return lower == upper; }
};

/// What would the targets have been under the intervention, where `seen` was seen without it?
struct CounterfactualQuestion {
  std::vector<VertexId> targets;
  std::vector<Setting> seen = {};
  std::vector<Setting> intervention = {};
};

/// For each state of each target in turn.
std::vector<Bounds> counterfactual(const Engine& engine, const CounterfactualQuestion& question,
                                   const QueryOptions& options = {});

struct CausationQuestion {
  Setting cause;
  Setting effect;
  /// The state that stands for the cause's absence. It may be left out if there is only one other.
  std::optional<StateId> versus = {};
  /// A subgroup, by variables that the cause does not affect.
  std::vector<Setting> seen = {};
};

/// `versus`, or the cause's other state. Throws InputError if there is no such state, or several.
Setting absence_of_cause(const Model& model, const CausationQuestion& question);

/// The probabilities of causation. They are never wider than Tian and Pearl's (2000).
struct Causation {
  /// No effect without the cause, where both were seen. Absent if they never are.
  std::optional<Bounds> necessity;
  /// The effect with the cause, where neither was seen. Absent if that never is.
  std::optional<Bounds> sufficiency;
  /// The effect with the cause, and none without it.
  Bounds necessity_and_sufficiency;
};

Causation causation(const Engine& engine, const CausationQuestion& question,
                    const QueryOptions& options = {});

}  // namespace hyperdo
