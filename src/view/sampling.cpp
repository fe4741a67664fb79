#include "view/sampling.hpp"

#include <fmt/core.h>

#include <cmath>

#include "hyperdo/view/samples.hpp"
#include "hyperdo/view/text.hpp"
#include "view/words.hpp"

namespace hyperdo::view {

void add_sampling_columns(std::vector<Column>& columns) {
  columns.insert(columns.end(), {{"std. error", true}, {"ESS", true}, {"R-hat", true}});
}

void add_sampling_cells(Cells& cells, const SampledMean& mean) {
  if (std::isnan(mean.standard_error)) return cells.resize(cells.size() + 3, "-");
  cells.insert(cells.end(),
               {format_probability(mean.standard_error),
                format_count(std::round(mean.effective_size)), fmt::format("{:.3f}", mean.r_hat)});
}

void add_sampling_members(std::vector<json::Member>& members, const SampledMean& mean) {
  members.insert(members.end(), {{"standard_error", json::number(mean.standard_error)},
                                 {"effective_size", json::number(mean.effective_size)},
                                 {"r_hat", json::number(mean.r_hat)}});
}

std::string sampling_note(const SampleSummary& summary) {
  return "Estimated from " + to_text(summary);
}

}  // namespace hyperdo::view
