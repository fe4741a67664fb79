#pragma once

#include <string>

#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// Whether the conditions give some variable another mechanism, by a shift or a policy.
inline bool changes_mechanisms(const Conditions& conditions) {
  return !conditions.shifts.empty() || !conditions.policy.empty();
}

/// Only what the conditions see of categories.
Conditions categorical_evidence(const Model& model, const Conditions& conditions);

/// The model after the conditions' settings, shifts and policy. The evidence plays no part.
Model intervened_model(const Model& model, const Conditions& conditions);

/// The same, to be handed on. For a model fitted with hidden variables, throws NoAnswerError unless
/// it only sets variables, and the data determine what that does to all the observed ones.
Model identified_model(const Model& model, const Conditions& conditions);

/// "do(a=yes), shift(b=no:-1.5), policy(c)". Empty if nothing is done.
std::string describe_intervention(const Model& model, const Conditions& conditions);

}  // namespace hyperdo
