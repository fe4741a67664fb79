#pragma once

#include <string>

#include "hyperdo/infer/sample.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"

namespace hyperdo::view {

/// Adds the columns that `add_sampling_cells` fills.
void add_sampling_columns(std::vector<Column>& columns);
/// Adds the standard error, the effective sample size and R-hat.
void add_sampling_cells(Cells& cells, const SampledMean& mean);
/// Adds the same as members of JSON.
void add_sampling_members(std::vector<json::Member>& members, const SampledMean& mean);
/// A sentence for beneath estimates.
std::string sampling_note(const SampleSummary& summary);

}  // namespace hyperdo::view
