#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/intervention.hpp"
#include "hyperdo/model/model.hpp"

/// Many models with hidden variables or undecided edges fit the same data equally well, and they
/// need not agree on an effect. These functions keep such a number from being reported. They pass
/// at once for any other model.
namespace hyperdo {

/// The targets' joint distribution under an intervention, given evidence.
struct EffectQuestion {
  std::vector<VertexId> targets;
  std::vector<Setting> intervention = {};
  std::vector<Shift> shifts = {};
  /// The scopes of a policy's potentials.
  std::vector<Hyperedge> policy = {};
  std::vector<VertexId> given = {};
  /// Variables with uncertain evidence.
  std::vector<VertexId> weighted = {};
};

bool is_fitted_with_hidden(const Model& model);
/// Whether it was fitted with hidden variables or undecided edges.
bool has_open_effects(const Model& model);

/// An undecided edge on which the answer may depend.
std::optional<Edge> deciding_edge(const Model& model, const EffectQuestion& question);

/// Why the data behind the model do not determine the answer; nothing if they do. An intervention
/// that the data performed is backed by them.
std::optional<std::string> why_unidentified(const Model& model, const EffectQuestion& question);

/// Throws NoAnswerError with that reason and the remedy. Unless `is_joint`, each target is judged
/// alone, and the message lists those that can be asked for.
void require_identified(const Model& model, const EffectQuestion& question, bool is_joint);

}  // namespace hyperdo
