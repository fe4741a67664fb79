#pragma once

#include <optional>
#include <vector>

#include "causal/twin.hpp"

namespace hyperdo {

/// What a twin network leaves open about one target.
struct OpenPart {
  VertexId target;
  /// Among the ancestors of the target and the evidence: both copies of each random mechanism that
  /// has both there, and what descends from them. All others are determined, jointly with either
  /// world.
  std::vector<bool> is_open;
  /// The second copies of those mechanisms.
  std::vector<bool> is_paired;
  std::vector<bool> is_constant;
  /// The twin's conditions, less the evidence on open variables.
  Conditions settled;
};

OpenPart open_part(const Twin& twin, VertexId target);

/// The most multiply-adds that a query may take merely to narrow some bounds.
inline constexpr double kNarrowingOperations = 5e7;

/// Eliminates the open variables from last to first, coupling the copies of each random mechanism
/// in the worst and the best way. The coupling may depend on all that is left, which no mechanism
/// can see, so the result is valid but not always sharp. Nothing if that is too much work.
///
/// `engine` holds the twin's model. There is a result for each state of the target.
std::optional<std::vector<Bounds>> coupled_bounds(const Engine& engine, const Twin& twin,
                                                  const OpenPart& part,
                                                  const QueryOptions& options);

/// Frechet's bounds on the evidence and the target, within strata of some determined variables.
/// These are Tian and Pearl's bounds with covariates, and take only ordinary queries.
std::vector<Bounds> stratified_bounds(const Engine& engine, const Twin& twin, const OpenPart& part,
                                      const QueryOptions& options);

}  // namespace hyperdo
