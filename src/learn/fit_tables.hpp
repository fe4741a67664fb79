#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/fitter.hpp"

namespace hyperdo {

/// The other side of a fit whose rows also hold measurements. It takes over each step that is set.
struct FitPartner {
  /// If measurements tell of missing categories: the joint maximum under each prior in turn, and
  /// then the variances of each component's terms or links at the first.
  std::function<Solution(const Design&, double prior, std::vector<Estimate> start)> solve = {};
  std::function<Tables(const Design&)> variances = {};
  /// As `fit_resamples`.
  std::function<std::vector<Tables>(const Design&, const Solution&, std::span<const Whitening>)>
      resample = {};
};

/// `fit` for categories, once they are read. `graph` comes from `hypergraph_to_fit`.
Model fit_tables(const Structure& structure, const Hypergraph& graph, const FitData& read,
                 const FitOptions& options, const FitPartner& partner = {});

}  // namespace hyperdo
