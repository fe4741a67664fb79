#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/model/model.hpp"

/// The two ways from noisy mechanisms to tables. Both are exact.
namespace hyperdo {

/// The same distribution with tables only, in linear size. Each noisy mechanism becomes a chain of
/// auxiliary variables, each the strongest state drawn so far. They and their hyperedges follow the
/// model's own, whose ids hold. A model with nothing noisy is returned as it is.
///
/// Auxiliary variables must be summed, never maximised or shown. Settings and policies carry over,
/// but a shift of a noisy effect does not, nor does a question about an effect's parents.
Model expanded(const Model& model);

/// The most entries in the full tables that are made of a model's noisy mechanisms.
inline constexpr double kMaxTabulatedEntries = 5e7;

/// The hyperedge's table, which is computed if it is noisy. Throws LimitError past the limit.
std::vector<double> full_table(const Model& model, HyperedgeId edge);

/// The same hyperedges with full tables, and no record if any was noisy. Throws LimitError.
Model tabulated(const Model& model);

/// The hyperedge of a variable that is a noisy effect.
std::optional<HyperedgeId> noisy_edge(const Model& model, VertexId effect);

/// One row of a noisy mechanism's links.
struct Link {
  /// Absent for the leak.
  std::optional<Setting> cause;
  std::span<const double> probabilities;
  /// Whether it is certain to leave the effect off.
  bool is_off = false;
};

/// Every row of a noisy hyperedge, in order. They point into the model.
std::vector<Link> links_of(const Model& model, HyperedgeId edge);

/// The state of a noisy hyperedge's effect when nothing acts.
StateId off_state(const Model& model, HyperedgeId edge);

}  // namespace hyperdo
