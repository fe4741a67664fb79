#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo::test {

/// Equations 7 and 8 by brute force, in long doubles. It reads a model's scopes and tables, and
/// shares no other code with the library.
class Enumeration {
 public:
  /// Nothing if a normaliser is zero for parent values that can occur.
  static std::optional<Enumeration> of(const Model& model, const Conditions& conditions);

  long double evidence() const;
  /// Given the evidence; row-major over the targets.
  std::vector<long double> joint(std::span<const VertexId> targets) const;

 private:
  std::vector<std::size_t> sizes_;
  /// Each setting's probability under the intervention, times the evidence's likelihood.
  std::vector<long double> weights_;
};

/// The sum over all settings of the product of all potentials, times the evidence's likelihood.
long double enumerated_partition(const Model& model, const Conditions& conditions);

}  // namespace hyperdo::test
