#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/core/lists.hpp"
#include "infer/contraction.hpp"

namespace hyperdo {

/// The factors of a query, by chain component, with parents before children. A family without
/// evidence sums to one, so it matters only to targets that it is an ancestor of.
struct Families {
  Lists<Factor> factors;
  /// The families of its parents that are not fixed.
  Lists<std::uint32_t> parents;
  /// Its variables whose marginals are wanted.
  Lists<std::uint32_t> targets;
  /// Whether it has evidence, or is an ancestor of a family that has.
  std::vector<bool> bears_evidence;

  std::size_t size() const { return factors.size(); }
  std::vector<Factor> factors_of(std::span<const std::uint32_t> families) const;
};

/// Sets `marginals[v]` for each target, and returns numbers whose product is the families' sum.
///
/// One tree for all targets must join the parents of every family, which can cost far more than a
/// few trees that each serve some targets and leave out the others' ancestors. This tries both.
std::vector<TensorId> plan_marginals(const Families& families, Contractor& contractor,
                                     std::span<TensorId> marginals);

}  // namespace hyperdo
