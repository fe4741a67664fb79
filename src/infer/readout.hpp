#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "infer/plan.hpp"

namespace hyperdo {

/// Turns the tables of a finished run into answers. A probability is zero only if it is exactly
/// zero: one too small for a double becomes the least positive double.
template <class Number>
class Readout {
 public:
  Readout(const Outputs& outputs, const QueryValues& values, const Workspace<Number>& workspace)
      : outputs_(outputs), values_(values), workspace_(workspace) {}

  /// The product of the outputs' `sum`. The rest may be read only if it is not zero.
  Wide sum(std::size_t row = 0) const { return product(outputs_.sum, row); }
  Wide maximum() const { return product(outputs_.maximum, 0); }

  /// Writes each target's distribution in turn, over zeros.
  void marginals(double* out, std::size_t row = 0) const;
  std::vector<double> joint() const;
  /// Among settings that tie to rounding, each choice takes the first, on every processor.
  std::vector<Setting> maximiser(std::span<const VertexId> targets,
                                 std::size_t variable_count) const;

 private:
  Wide product(std::span<const Output> numbers, std::size_t row) const;

  const Outputs& outputs_;
  const QueryValues& values_;
  const Workspace<Number>& workspace_;
};

extern template class Readout<double>;
extern template class Readout<Wide>;

/// Where each target's distribution starts in a list of them all, and then its length.
std::vector<std::size_t> marginal_starts(const Model& model, std::span<const VertexId> targets);

}  // namespace hyperdo
