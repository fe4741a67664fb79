#pragma once

#include <optional>
#include <vector>

#include "learn/curvature.hpp"
#include "learn/fitter.hpp"

namespace hyperdo {

/// Whether a curvature takes at most a few seconds, if one score takes so many cycles.
bool is_curvature_affordable(double parameters, double cycles);

/// All components' parameters as one list, and their score. It refers to its arguments. A list that
/// is passed in may go on with other parameters.
class TableScore {
 public:
  /// The estimated time of one score, with its E-step. Nothing if there can be none.
  static std::optional<double> cycles(const Fitter& fitter, const Solution& solution,
                                      const Progress& progress);

  TableScore(const Design& design, const Solution& solution);

  const std::vector<double>& parameters() const { return parameters_; }
  std::vector<Estimate> estimates_at(std::span<const double> parameters) const;
  void score(std::vector<Statistics> statistics, double prior, std::span<const double> parameters,
             std::span<double> gradient) const;
  /// Of each component's terms or links.
  Tables variances(const Curvature& curvature) const;

 private:
  const std::vector<FittedComponent>& components_;
  const Solution& solution_;
  std::vector<double> parameters_;
  std::vector<std::size_t> firsts_;
};

struct Uncertainty {
  std::vector<Interaction> interactions;
  /// For each component; empty where it was not computed.
  std::vector<Whitening> whitenings;
};

/// The solution's terms as log odds ratios, with standard errors from the observed information
/// where that is valid and takes at most a few seconds. A term that this shows the data to leave
/// open gets no number. `likeliest` is the fit with no prior, if there is one. Variances that are
/// `known` are not computed again.
Uncertainty uncertainty_of(const Fitter& fitter, const Solution& solution,
                           const std::optional<Solution>& likeliest,
                           const std::optional<Tables>& known, const FitRecord& record,
                           const Progress& progress);

/// Records the links of noisy mechanisms. Their standard errors are those of maximum likelihood.
void add_links(const Fitter& fitter, const Solution& solution,
               const std::optional<Solution>& likeliest, const std::optional<Tables>& known,
               FitRecord& record, const Progress& progress);

/// Replaces each missing standard error of a determined term by its spread over the resamples.
void add_bootstrap_errors(const Design& design, FitRecord& record);

}  // namespace hyperdo
