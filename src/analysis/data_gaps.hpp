#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/causal/outcome.hpp"

namespace hyperdo {

/// The probability, and an example, of the settings of `given` that the fit never saw. `listed`,
/// which is part of the fit's record, has those or else the ones that it saw.
using GapMeasure = std::function<DataGap(
    std::span<const VertexId> given, const std::vector<std::uint64_t>& listed, bool are_unseen)>;

struct GapSizes {
  /// The probability of the first of `data_gaps`, or zero.
  double largest = 0;
  std::vector<double> open_shares;
};

/// For a caller that has a quicker way to the probabilities than a query for each.
GapSizes gap_sizes(const Model& model, std::span<const std::vector<VertexId>> targets,
                   const Conditions& conditions, const GapMeasure& measure,
                   const Progress& progress);

/// The targets whose open shares add up to the outcome's `open_expectation`.
std::vector<std::vector<VertexId>> each_variable_alone(const Outcome& outcome);

/// How far an open share of one could move a probability, which is 1, or a measurement's mean:
/// from the least to the greatest mean that the categories can give it.
double reach_of_gaps(const Engine& engine, VertexId variable, const Conditions& conditions,
                     const QueryOptions& options);

/// How much of the outcome's expectation the data leave open.
double open_expectation(const Engine& engine, const Outcome& outcome, const Conditions& conditions,
                        const QueryOptions& options);

}  // namespace hyperdo
