#pragma once

#include <optional>
#include <vector>

#include "learn/fitter.hpp"

namespace hyperdo {

struct Uncertainty {
  std::vector<Interaction> interactions;
  /// For each component; empty where it was not computed.
  std::vector<Whitening> whitenings;
};

/// The solution's terms as log odds ratios, with standard errors from the observed information
/// where that is valid and takes at most a few seconds. A term that this shows the data to leave
/// open gets no number. `likeliest` is the fit with no prior, if there is one.
Uncertainty uncertainty_of(const Fitter& fitter, const Solution& solution,
                           const std::optional<Solution>& likeliest, const FitRecord& record,
                           const Progress& progress);

/// Records the links of noisy mechanisms. Their standard errors are those of maximum likelihood.
void add_links(const Fitter& fitter, const Solution& solution,
               const std::optional<Solution>& likeliest, FitRecord& record,
               const Progress& progress);

/// Replaces each missing standard error of a determined term by its spread over the resamples.
void add_bootstrap_errors(const Design& design, FitRecord& record);

}  // namespace hyperdo
