#pragma once

#include <optional>
#include <vector>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/analysis/support.hpp"
#include "hyperdo/causal/counterfactual.hpp"

namespace hyperdo {

/// Some bounds, and how far a fit's data support them.
struct BoundsReport {
  /// Each state of each target; or necessity, sufficiency and both, of which the first two may be
  /// absent.
  std::vector<std::optional<Bounds>> bounds;
  /// In either world.
  Gaps gaps = std::vector<NamedGap>();
  /// Two for each of `bounds`: for its lower end, and for its upper end.
  std::optional<Intervals> intervals = {};
};

/// With a `level`, adds bootstrap intervals.
BoundsReport report_bounds(const Engine& engine, const CounterfactualQuestion& question,
                           std::optional<double> level = {}, const QueryOptions& options = {});
BoundsReport report_bounds(const Engine& engine, const CausationQuestion& question,
                           std::optional<double> level = {}, const QueryOptions& options = {});

}  // namespace hyperdo
