#pragma once

#include <span>
#include <vector>

#include "infer/gaussian_evidence.hpp"

namespace hyperdo {

/// Row-major over the scope, which is in increasing order and may be empty.
struct LogFactor {
  std::vector<VertexId> scope;
  std::vector<double> logs;
};

/// The density of the measured evidence, as factors over the categories that are not known. There
/// is one for each region: components that measurements not seen tie together. The first has no
/// scope. The density is zero where a determined variable is contradicted. Throws LimitError if a
/// region has too many settings.
std::vector<LogFactor> measured_likelihood(const GaussianEvidence& evidence,
                                           std::span<const Setting> known,
                                           const QueryOptions& options);

/// What its tables will take. Only plans.
Cost likelihood_cost(const GaussianEvidence& evidence, std::span<const Setting> known);

/// Whether `misfit`, left by terms whose sizes add up to `magnitude`, is only rounding.
bool is_rounding(double misfit, double magnitude);

}  // namespace hyperdo
