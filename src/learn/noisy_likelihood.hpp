#pragma once

#include <span>
#include <vector>

#include "learn/estimate.hpp"
#include "model/noisy_chain.hpp"

/// Fitting a noisy mechanism. Its one table is its links. Its statistics keep the complete rows,
/// and their margins count the states that each link is expected to have drawn in the other rows.
namespace hyperdo {

/// Adds the draws that the margins of a chain's steps imply to `draws`.
void add_draws(const NoisyChain& chain, const Tables& margins, std::span<const double> links,
               std::span<double> draws);

/// Each evaluation takes one step for each cause that is on in each distinct row.
Objective noisy_objective(const FittedComponent& component, const Statistics& statistics);

/// The parameters are each free link's log odds against off.
Estimate noisy_estimate_at(const NoisyLayout& layout, std::vector<double> parameters);

/// The derivatives of the log posterior by those parameters.
void noisy_score(const NoisyLayout& layout, const Objective& objective, double prior,
                 std::span<const double> parameters, std::span<double> gradient);

/// The prior is `prior` rows spread evenly over the free links' entries.
Estimate maximise_noisy(const FittedComponent& component, const Statistics& statistics,
                        double prior, const Estimate& start, double slack,
                        const Progress& progress);

}  // namespace hyperdo
