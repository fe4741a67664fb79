#pragma once

#include <span>
#include <vector>

#include "learn/curvature.hpp"

/// The standard errors of a noisy mechanism's links.
namespace hyperdo {

/// The variance of each entry of the links, from the likelihood's curvature at its maximum, in
/// which the component's parameters start at `first`. Infinite where the data leave a link open,
/// and NaN where it is all but 0 or 1, as curvature then says nothing of its error.
std::vector<double> link_variances(const Curvature& curvature, const NoisyLayout& layout,
                                   std::span<const double> links, std::size_t first);

/// Records the links, but none that the fit's coverage shows to have no data. `variances` may be
/// empty.
void record_links(const FittedComponent& component, std::span<const double> links,
                  std::vector<double> variances, ComponentFit& fit);

/// Replaces each missing standard error of a determined link by its spread over the resamples.
void add_link_spreads(std::span<const Tables> resamples, HyperedgeId edge, ComponentFit& fit);

}  // namespace hyperdo
