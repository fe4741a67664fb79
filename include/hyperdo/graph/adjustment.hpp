#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/separation.hpp"
#include "hyperdo/graph/structure.hpp"

/// Z is an adjustment set if p(y | do(x)) = sum over z of p(y | x, z) p(z), whatever the numbers.
///
/// Without lines, the criterion is that of Shpitser, VanderWeele and Robins (2010), and is
/// complete. With lines, a new parent of the treatments must be separated from Z, and from the
/// outcomes given Z and the treatments. That is sound but not complete.
///
/// Sets hold observed vertices only, in increasing order. Every function throws InputError if there
/// is no treatment or no outcome, or if an argument is unknown, hidden, or in two of the sets.
namespace hyperdo {

/// The verdict on an adjustment set or a front-door set.
struct SetCheck {
  /// With lines, a set that fails is `kUnknown`, never `kInvalid`.
  enum class Verdict : std::uint8_t { kValid, kInvalid, kUnknown };
  enum class Fault : std::uint8_t {
    kNone,
    kForbidden,    ///< Adjustment: the set holds `forbidden`.
    kOpenRoute,    ///< Adjustment: `route`, from a treatment to an outcome, is open and not causal.
    kBypassed,     ///< Front door: the directed `route` from a treatment to an outcome avoids it.
    kOpenToSet,    ///< Front door: `route` is an open back door from a treatment to the set.
    kOpenFromSet,  ///< Front door: `route`, a back door to an outcome, is open given the
                   ///< treatments.
    kHasLines,     ///< Front door: the criterion does not cover lines.
  };

  Verdict verdict = Verdict::kValid;
  Fault fault = Fault::kNone;
  std::optional<VertexId> forbidden = {};
  /// In the ids of `with_hidden_causes(structure)`.
  std::optional<Route> route = {};
};

struct AdjustmentSets {
  /// By size, and then in the order of their vertices.
  std::vector<std::vector<VertexId>> sets;
  /// Whether the cap left some out. Those listed then need not be the smallest.
  bool is_truncated = false;
};

/// Whether the structure has no lines. Only then does finding no set prove that there is none.
bool adjustment_is_complete(const Structure& structure);

SetCheck check_adjustment(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                          VertexSpan set);

/// The observed vertices, other than treatments and outcomes, that the criterion bars: those on or
/// below a causal path, or with lines, all that a treatment reaches along arrows and lines.
std::vector<VertexId> forbidden_for_adjustment(const Structure& structure, VertexSpan treatments,
                                               VertexSpan outcomes);

/// A set that passes, and of which no proper subset does, in linear time. Nothing if none passes.
std::optional<std::vector<VertexId>> minimal_adjustment_set(const Structure& structure,
                                                            VertexSpan treatments,
                                                            VertexSpan outcomes);

/// At most `most` of the minimal sets, or of all that pass. Each costs at most one linear search
/// for each vertex.
AdjustmentSets minimal_adjustment_sets(const Structure& structure, VertexSpan treatments,
                                       VertexSpan outcomes, std::size_t most,
                                       const Progress& progress = {});
AdjustmentSets all_adjustment_sets(const Structure& structure, VertexSpan treatments,
                                   VertexSpan outcomes, std::size_t most,
                                   const Progress& progress = {});

/// The set whose estimate has the least asymptotic variance, where a theorem names one. That needs
/// no lines, a treatment that causes each outcome, and one of:
/// - the parents of the causal paths are observed (Henckel, Perkovic and Maathuis 2022);
/// - there is one treatment and one outcome, and every vertex that may be adjusted for is an
///   ancestor of one of them (Smucler, Sapienza and Rotnitzky 2022).
std::optional<std::vector<VertexId>> optimal_adjustment_set(const Structure& structure,
                                                            VertexSpan treatments,
                                                            VertexSpan outcomes);

/// Pearl's criterion, under which p(y | do(x)) is the sum over z and x' of p(z | x) p(y | x', z)
/// p(x'). `kInvalid` says only that the set does not meet it.
SetCheck check_front_door(const Structure& structure, VertexSpan treatments, VertexSpan outcomes,
                          VertexSpan set);

/// A minimal front-door set, which is empty if no treatment causes an outcome. Nothing if there is
/// none, or if the structure has lines.
std::optional<std::vector<VertexId>> front_door_set(const Structure& structure,
                                                    VertexSpan treatments, VertexSpan outcomes);

}  // namespace hyperdo
