#include "infer/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "infer/readout.hpp"

namespace hyperdo {
namespace {

using Patterns = std::map<std::vector<bool>, std::vector<std::size_t>>;

std::span<const std::int32_t> cells_of(const EvidenceRows& rows, std::size_t row) {
  return std::span(rows.states).subspan(row * rows.columns.size(), rows.columns.size());
}

/// The rows by which cells they have; nothing if there are more than `most` such patterns.
std::optional<Patterns> by_pattern(const EvidenceRows& rows, double most) {
  Patterns patterns;
  std::vector<bool> pattern(rows.columns.size());
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    for (std::size_t column = 0; column < pattern.size(); ++column) {
      pattern[column] = cells_of(rows, row)[column] != EvidenceRows::kMissing;
    }
    patterns[pattern].push_back(row);
    if (static_cast<double>(patterns.size()) > most) return std::nullopt;
  }
  return patterns;
}

class RowRunner {
 public:
  RowRunner(PlanCache& plans, std::span<const VertexId> targets, const EvidenceRows& rows,
            const Conditions& conditions, const QueryOptions& options)
      : plans_(plans),
        model_(plans.model()),
        rows_(rows),
        conditions_(conditions),
        options_(options),
        reporter_(options.progress, "rows") {
    answer_.targets.assign(targets.begin(), targets.end());
    answer_.starts = marginal_starts(model_, targets);
  }

  RowMarginals run() && {
    const auto count = static_cast<double>(rows_.row_count);
    const double bytes = sizeof(double) * count * static_cast<double>(answer_.starts.back() + 1);
    if (bytes > options_.memory_limit) {
      throw LimitError(fmt::format(
          "the answers for {} rows need {} of memory, and the limit is {}. Ask about fewer rows or "
          "targets at a time, or raise the memory limit",
          rows_.row_count, format_bytes(bytes), format_bytes(options_.memory_limit)));
    }
    options_.memory_limit -= bytes;
    answer_.probabilities.resize(rows_.row_count * answer_.starts.back());
    answer_.log_evidence.resize(rows_.row_count, -std::numeric_limits<double>::infinity());
    if (rows_.row_count == 0) return std::move(answer_);

    Request request = make_request(model_, Goal::kMarginals, answer_.targets, conditions_);
    request.shape.wants_evidence = true;
    request.shape.weighted.insert(request.shape.weighted.end(), rows_.columns.begin(),
                                  rows_.columns.end());
    request.shape.batched_count = rows_.columns.size();
    const auto batched = plans_.get(request.shape, options_);
    if (const auto patterns = by_pattern(rows_, patterns_worth_planning(*batched))) {
      for (const auto& [pattern, members] : *patterns) run_singly(members);
    } else {
      run_in_lanes(*batched, request.values);
    }
    return std::move(answer_);
  }

 private:
  /// Nothing if the row contradicts the other conditions.
  std::optional<Request> request_for(std::size_t row, Conditions& storage) const {
    storage = with_row(conditions_, rows_, row);
    try {
      return make_request(model_, Goal::kMarginals, answer_.targets, storage);
    } catch (const NoAnswerError&) {
      return std::nullopt;
    }
  }

  /// For how many patterns like the first row's separate plans would beat the batched one.
  double patterns_worth_planning(const Plan& batched) {
    if (!batched.fits(options_.memory_limit)) return std::numeric_limits<double>::infinity();
    Conditions storage;
    const auto first = request_for(0, storage);
    if (!first) return 0;
    const auto count = static_cast<double>(rows_.row_count);
    const auto single = plans_.get(first->shape, options_);
    if (!single->fits(options_.memory_limit)) return 0;
    const double per_row =
        single->cycles() + 2000 + 100 * static_cast<double>(rows_.columns.size());
    const double per_plan = 3 * per_row + 5000 * static_cast<double>(model_.variable_count());
    return (std::ceil(count / kBatchRows) * batched.cycles() - count * per_row) / per_plan;
  }

  /// Calls `work(i, options)` for each i below `count`, where each runs `plan` on `rows_each` rows.
  /// Small plans run side by side; a large one has all threads to itself.
  template <class Work>
  void spread(const Plan& plan, std::size_t count, std::size_t rows_each, Work work) {
    constexpr double kSlabCycles = 5e7;
    const auto slab = static_cast<std::size_t>(kSlabCycles / (plan.cycles() + 1e4));
    const QueryOptions shared{options_.memory_limit / static_cast<double>(threads())};
    // Most of a thread's share is left for a run in the wider range.
    const bool side_by_side = slab >= threads() && plan.fits(shared.memory_limit / 4);
    for (std::size_t start = 0; start < count;) {
      reporter_.report(
          std::min(1.0, static_cast<double>(done_) / static_cast<double>(rows_.row_count)));
      const std::size_t size = side_by_side ? std::min(slab, count - start) : 1;
      parallel_for(size, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i)
          work(start + i, side_by_side ? shared : options_);
      });
      start += size;
      done_ += size * rows_each;
    }
  }

  template <class Number>
  void read(const Readout<Number>& readout, std::size_t lane, std::size_t row) {
    const Wide sum = readout.sum(lane);
    if (sum.is_zero()) return;
    answer_.log_evidence[row] = sum.log();
    readout.marginals(answer_.probabilities.data() + row * answer_.starts.back(), lane);
  }

  /// The rows all have the same cells.
  void run_singly(const std::vector<std::size_t>& members) {
    Conditions storage;
    std::optional<Request> first;
    for (auto row = members.begin(); row != members.end() && !first; ++row) {
      first = request_for(*row, storage);
    }
    if (!first) return;
    first->shape.wants_evidence = true;
    const auto plan = plans_.get(first->shape, options_);
    plan->require_fit(options_.memory_limit);
    spread(*plan, members.size(), 1, [&](std::size_t i, const QueryOptions& options) {
      Conditions own;
      const auto request = request_for(members[i], own);
      if (!request) return;
      plan->run(request->values, options, [&](const auto& workspace) {
        read(Readout(plan->outputs(), request->values, workspace), 0, members[i]);
      });
    });
  }

  /// Each column enters as a likelihood: one for the state seen, or for all if the cell is missing.
  void run_in_lanes(const Plan& plan, const QueryValues& common) {
    const std::vector<std::size_t> starts = marginal_starts(model_, rows_.columns);
    const std::size_t batches = (rows_.row_count + kBatchRows - 1) / kBatchRows;
    spread(plan, batches, kBatchRows, [&](std::size_t batch, const QueryOptions& options) {
      const std::size_t first = batch * kBatchRows;
      const std::size_t count = std::min(kBatchRows, rows_.row_count - first);
      std::vector<double> weights(starts.back() * kBatchRows);
      QueryValues values = common;
      for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
        double* table = weights.data() + starts[column] * kBatchRows;
        values.weights.push_back(table);
        for (std::size_t lane = 0; lane < count; ++lane) {
          const std::int32_t cell = cells_of(rows_, first + lane)[column];
          const bool missing = cell == EvidenceRows::kMissing;
          const std::size_t end = missing ? starts[column + 1] - starts[column] : cell + 1;
          for (std::size_t state = missing ? 0 : cell; state < end; ++state) {
            table[state * kBatchRows + lane] = 1;
          }
        }
      }
      plan.run(values, options, [&](const auto& workspace) {
        const Readout readout(plan.outputs(), values, workspace);
        for (std::size_t lane = 0; lane < count; ++lane) read(readout, lane, first + lane);
      });
    });
  }

  PlanCache& plans_;
  const Model& model_;
  const EvidenceRows& rows_;
  const Conditions& conditions_;
  QueryOptions options_;
  Reporter reporter_;
  std::size_t done_ = 0;
  RowMarginals answer_;
};

}  // namespace

void check_rows(const Model& model, const EvidenceRows& rows) {
  if (rows.states.size() != rows.row_count * rows.columns.size()) {
    throw InputError(fmt::format("the evidence has {} cells, which is not {} rows of {} columns",
                                 rows.states.size(), rows.row_count, rows.columns.size()));
  }
  std::vector<std::int64_t> counts;
  for (const VertexId column : rows.columns) {
    require_known(model, column);
    counts.push_back(static_cast<std::int64_t>(model.state_count(column)));
  }
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    for (std::size_t column = 0; column < counts.size(); ++column) {
      const std::int32_t cell = cells_of(rows, row)[column];
      if (cell >= EvidenceRows::kMissing && cell < counts[column]) continue;
      throw InputError(fmt::format("row {}: '{}' has {} states, so it has no state number {}",
                                   row + 1, model.name(rows.columns[column]), counts[column],
                                   cell));
    }
  }
}

Conditions with_row(Conditions conditions, const EvidenceRows& rows, std::size_t row) {
  conditions.given.reserve(conditions.given.size() + rows.columns.size());
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    const std::int32_t cell = cells_of(rows, row)[column];
    if (cell != EvidenceRows::kMissing)
      conditions.given.push_back({rows.columns[column], StateId(cell)});
  }
  return conditions;
}

RowMarginals marginals_of_rows(PlanCache& plans, std::span<const VertexId> targets,
                               const EvidenceRows& rows, const Conditions& conditions,
                               const QueryOptions& options) {
  return RowRunner(plans, targets, rows, conditions, options).run();
}

}  // namespace hyperdo
