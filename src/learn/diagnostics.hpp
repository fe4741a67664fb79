#pragma once

#include "hyperdo/model/fit_record.hpp"
#include "learn/fitter.hpp"

namespace hyperdo {

/// Fills in what the data alone say: totals, and the parents' settings without data.
FitRecord describe_data(const Design& design, const FitData& data, std::vector<VertexId> hidden);

/// Marks the components whose maximum-likelihood solution has, or tends to, a zero probability.
/// Expected counts under `negligible` count as zero.
void mark_boundaries(const Fitter& fitter, const Solution& solution, double negligible,
                     FitRecord& record);

/// Sets the deviance and df from the log-likelihood, if the rows are complete and all kept.
void add_deviance(const Design& design, const FitData& data, FitRecord& record);

}  // namespace hyperdo
