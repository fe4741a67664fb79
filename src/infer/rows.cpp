#include "infer/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "infer/readout.hpp"

namespace hyperdo {

void check_rows(const Model& model, const EvidenceRows& rows) {
  if (rows.states.size() != rows.row_count * rows.columns.size()) {
    throw InputError(fmt::format("the evidence has {} cells, which is not {} rows of {} columns",
                                 rows.states.size(), rows.row_count, rows.columns.size()));
  }
  std::vector<std::int64_t> counts;
  for (const VertexId column : rows.columns) {
    require_known(model, column);
    counts.push_back(static_cast<std::int64_t>(model.state_count(column)));
    if ((model.is_measurement(column) || !rows.values.empty()) &&
        rows.values.size() != rows.states.size()) {
      throw InputError(fmt::format("the evidence has {} cells and {} values; give one for each",
                                   rows.states.size(), rows.values.size()));
    }
  }
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    for (std::size_t column = 0; column < counts.size(); ++column) {
      const std::int32_t cell = rows.states[row * counts.size() + column];
      if (cell >= EvidenceRows::kMissing && cell < counts[column]) continue;
      if (model.is_measurement(rows.columns[column])) {
        const double value = rows.values[row * counts.size() + column];
        if (std::isfinite(value)) continue;
        throw InputError(fmt::format("row {}: the value of '{}' is {}; give a finite number",
                                     row + 1, model.name(rows.columns[column]), value));
      }
      throw InputError(fmt::format("row {}: '{}' has {} states, so it has no state number {}",
                                   row + 1, model.name(rows.columns[column]), counts[column],
                                   cell));
    }
  }
}

RowMarginals empty_answers(const Model& model, std::span<const VertexId> targets,
                           const EvidenceRows& rows, QueryOptions& options) {
  RowMarginals answer{{targets.begin(), targets.end()}, {}, marginal_starts(model, targets), {}};
  const std::size_t width = answer.starts.back();
  const double bytes =
      sizeof(double) * static_cast<double>(rows.row_count) * static_cast<double>(width + 1);
  if (bytes > options.memory_limit) {
    throw LimitError(fmt::format(
        "the answers for {} rows need {} of memory, and the limit is {}. Ask about fewer rows or "
        "targets at a time, or raise the memory limit",
        rows.row_count, format_bytes(bytes), format_bytes(options.memory_limit)));
  }
  options.memory_limit -= bytes;
  answer.probabilities.resize(rows.row_count * width);
  answer.log_evidence.resize(rows.row_count, -std::numeric_limits<double>::infinity());
  return answer;
}

RowMarginals marginals_of_rows(PlanCache& plans, std::span<const VertexId> targets,
                               const EvidenceRows& rows, const Conditions& conditions,
                               QueryOptions options) {
  RowMarginals answer = empty_answers(plans.model(), targets, rows, options);
  const std::size_t width = answer.starts.back();
  const RowPlans row_plans(plans, Goal::kMarginals, targets, rows, conditions, options, 1);
  row_plans.run({}, [&](const Batch& batch, const auto& workspace) {
    const Readout readout(batch.plan.outputs(), batch.values, workspace);
    for (std::size_t lane = 0; lane < batch.rows.size(); ++lane) {
      const Wide sum = readout.sum(lane);
      if (sum.is_zero()) continue;
      answer.log_evidence[batch.rows[lane]] = sum.log();
      readout.marginals(answer.probabilities.data() + batch.rows[lane] * width, lane);
    }
  });
  return answer;
}

void put_row(RowMarginals& answers, std::size_t row, const Marginals& found) {
  if (!found.log_evidence) {
    throw LimitError("the probability of a row is past the memory limit; raise the limit");
  }
  answers.log_evidence[row] = *found.log_evidence;
  std::ranges::copy(found.probabilities,
                    answers.probabilities.data() + row * answers.starts.back());
}

}  // namespace hyperdo
