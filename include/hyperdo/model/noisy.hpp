#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/model/model.hpp"

/// Noisy mechanisms: the two exact ways to tables, and their links by name.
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
struct NoisyLink {
  /// Absent for the leak.
  std::optional<Setting> cause;
  std::span<const double> probabilities;
  /// Whether it is certain to leave the effect off.
  bool is_off = false;
};

/// Every row of a noisy hyperedge, in order. They point into the model.
std::vector<NoisyLink> links_of(const Model& model, HyperedgeId edge);

/// The state of a noisy hyperedge's effect when nothing acts.
StateId off_state(const Model& model, HyperedgeId edge);

/// Whether the effect's last state is the one named `off`. Throws InputError unless it is at an
/// end.
bool is_off_last(const Model& named, VertexId effect, std::string_view off);

/// A noisy mechanism as people write it. Each link is a distribution over the effect's states or,
/// if there are two, one number: the probability that it is not off.
struct NamedLinks {
  struct Cause {
    std::string name;
    /// States that are left out do nothing.
    std::vector<std::pair<std::string, std::vector<double>>> links = {};
  };

  std::string off;
  std::vector<Cause> causes = {};
  std::optional<std::vector<double>> leak = {};
};

/// `named` has the variables. Throws InputError for a wrong name, a link of the wrong length, or
/// causes other than the tail.
Potential noisy_potential(const Model& named, Hyperedge edge, const NamedLinks& written);

/// What `noisy_potential` turns into the same numbers, bit for bit.
NamedLinks named_links(const Model& model, HyperedgeId edge);

}  // namespace hyperdo
