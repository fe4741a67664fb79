#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {

/// A component's hyperedges, in an order in which each meets the parents and the earlier ones
/// within just one of them. The likeliest distribution is then a product of proportions: for each
/// hyperedge, those of the members that it adds, given the rest of it.
class Decomposition {
 public:
  /// Variables are positions in `sizes`; those from `first_member` on are the members. Nothing if
  /// there is no such order.
  static std::optional<Decomposition> of(std::span<const std::size_t> sizes,
                                         std::size_t first_member,
                                         std::span<const std::vector<std::size_t>> scopes);

  /// From each hyperedge's counts. They are uniform where there are none, and never quite zero, so
  /// that every intervention leaves a distribution.
  Tables proportions(Tables margins) const;
  /// The tables from which `Terms::variances` gives the inverse information. It gives no finite
  /// number for a term that meets an empty cell.
  Tables variances_of_logs(Tables margins) const;

 private:
  struct Axis {
    std::size_t size;
    std::size_t stride;
  };

  /// For each cell, the total over the members that the hyperedge adds.
  std::vector<double> totals(std::size_t edge, std::vector<double> counts) const;

  /// For each hyperedge, the axes of those members.
  std::vector<std::vector<Axis>> added_;
};

}  // namespace hyperdo
