#pragma once

#include <span>

#include "hyperdo/infer/engine.hpp"

/// The engine's use of model/identified.hpp.
namespace hyperdo {

/// Whether the functions below could refuse some intervention on this model.
bool is_guarded(const Model& model);

/// Throws NoAnswerError unless the data behind the model determine the answer, which with no
/// targets is the evidence's probability. Returns whether they determine that probability.
bool guard_query(const Model& model, std::span<const VertexId> targets,
                 const Conditions& conditions, bool is_joint);

/// The same for each row's marginals, and for the probability of its cells.
void guard_rows(const Model& model, std::span<const VertexId> targets, const EvidenceRows& rows,
                const Conditions& conditions);

/// An engine that also answers what the data do not identify, for diagnosing a fit.
Engine unguarded(const Engine& engine);

}  // namespace hyperdo
