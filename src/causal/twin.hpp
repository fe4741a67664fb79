#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/causal/counterfactual.hpp"

namespace hyperdo {

/// Two worlds with the same noise. Things are seen in the first, and asked about in the second.
struct Worlds {
  /// An intervention and evidence, on different variables.
  Conditions first;
  std::vector<Setting> second;
  std::vector<VertexId> targets;
};

Worlds worlds_of(const CounterfactualQuestion& question);

/// The worlds behind each probability of causation. Each asks about the effect's variable.
struct CausationWorlds {
  Worlds necessity;
  Worlds sufficiency;
  Worlds both;
};

CausationWorlds worlds_of(const Model& model, const CausationQuestion& question);

/// Both worlds in one network, with parents numbered before children. A variable has a second copy
/// only if its parents can differ. Below an intervention, a parent whose state is known is replaced
/// by a constant, and each mechanism is one normalised table unless that would be huge.
///
/// The two copies of a variable have independent noise here. So the network is right only about
/// sets whose ancestors do not include both copies of a random mechanism.
struct Twin {
  Model model;
  /// The constants, as interventions, and what was seen.
  Conditions conditions;
  std::vector<VertexId> targets;
  /// By twin variable: the model's variable, and the first copy, which may be itself.
  std::vector<VertexId> origin;
  std::vector<VertexId> first_copy;
  /// By variable of the model: whether it lies strictly below an intervention.
  std::vector<bool> is_affected;
  /// Variables that the second world sets, and that are neither seen nor affected, as they would
  /// be left alone. Each has the state to which it is set.
  std::vector<Setting> naturals;
  /// Whether the worlds are the same where all of `naturals` hold.
  bool can_agree = false;
};

/// The settings must be known and consistent.
Twin twin_of(const Model& model, const Worlds& worlds);

bool has_one_table(const Model& model, VertexId variable);

/// The row-major index over `scope` of `states`, which has an entry for each variable.
std::size_t index_at(const Model& model, std::span<const VertexId> scope,
                     std::span<const std::size_t> states);

/// Moves to the next index. After the last, it returns false and is back at the first.
bool next_states(const Model& model, std::span<const VertexId> scope,
                 std::span<std::size_t> states);

double cell_count(const Model& model, std::span<const VertexId> scope);

}  // namespace hyperdo
