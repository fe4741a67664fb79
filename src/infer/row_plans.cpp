#include "infer/row_plans.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "infer/readout.hpp"

namespace hyperdo {
namespace {

using Patterns = std::map<std::vector<bool>, std::vector<std::size_t>>;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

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

/// With the time to bind its inputs and read its outputs.
double cycles_with_overhead(const Plan& plan, std::size_t lanes) {
  const Outputs& outputs = plan.outputs();
  const std::size_t read =
      outputs.sum.size() + 4 * outputs.targets.size() + outputs.cells.values().size();
  return plan.cycles() + 1000 + static_cast<double>(read * (10 + lanes));
}

}  // namespace

Conditions with_row(Conditions conditions, const EvidenceRows& rows, std::size_t row) {
  conditions.given.reserve(conditions.given.size() + rows.columns.size());
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    const std::int32_t cell = cells_of(rows, row)[column];
    if (cell == EvidenceRows::kMissing) continue;
    const double value = rows.values.empty() ? 0 : rows.values[row * rows.columns.size() + column];
    conditions.given.push_back({rows.columns[column], StateId(cell), value});
  }
  return conditions;
}

RowPlans::RowPlans(PlanCache& plans, Goal goal, std::span<const VertexId> targets,
                   const EvidenceRows& rows, const Conditions& conditions, QueryOptions options,
                   double runs)
    : plans_(plans),
      rows_(rows),
      conditions_(conditions),
      options_(std::move(options)),
      common_(make_request(plans.model(), goal, targets, conditions)) {
  constexpr std::size_t kFewRows = 4;
  common_.shape.wants_evidence = true;
  QueryShape batched = common_.shape;
  batched.weighted.insert(batched.weighted.end(), rows.columns.begin(), rows.columns.end());
  batched.batched_count = rows.columns.size();
  const double most =
      rows.row_count <= kFewRows ? kUnlimited : patterns_worth_planning(batched, runs);
  if (auto patterns = by_pattern(rows, most)) {
    for (const auto& [pattern, members] : *patterns) add_sliced_group(members);
  } else {
    Group& group = groups_.emplace_back(Group{std::move(batched), kBatchRows});
    group.rows.resize(rows.row_count);
    std::iota(group.rows.begin(), group.rows.end(), 0);
  }
  plan_groups();
}

/// Nothing if the row contradicts the other conditions.
std::optional<Request> RowPlans::request_for(std::size_t row) const {
  try {
    Request request =
        make_request(plans_.model(), common_.shape.goal, {}, with_row(conditions_, rows_, row));
    request.shape.wants_evidence = true;
    return request;
  } catch (const NoAnswerError&) {
    return std::nullopt;
  }
}

/// For how many patterns like the first row's separate plans would beat the batched one.
double RowPlans::patterns_worth_planning(const QueryShape& batched, double runs) const {
  const auto together = plans_.get(batched, options_);
  if (!together->fits(options_.memory_limit)) return kUnlimited;
  auto first = request_for(0);
  if (!first) return 0;
  first->shape.targets = common_.shape.targets;
  const auto single = plans_.get(first->shape, options_);
  if (!single->fits(options_.memory_limit)) return 0;
  const auto count = static_cast<double>(rows_.row_count);
  const double per_row =
      cycles_with_overhead(*single, 1) + 100 * static_cast<double>(rows_.columns.size()) / runs;
  const double per_plan =
      3 * per_row + 5000 * static_cast<double>(plans_.model().graph().hyperedge_count());
  const double in_lanes =
      std::ceil(count / kBatchRows) * cycles_with_overhead(*together, kBatchRows);
  return runs * (in_lanes - count * per_row) / per_plan;
}

void RowPlans::add_sliced_group(std::span<const std::size_t> rows) {
  Group group{{}, 1};
  for (const std::size_t row : rows) {
    std::optional<Request> request = request_for(row);
    if (!request) continue;
    if (group.rows.empty()) group.shape = std::move(request->shape);
    group.rows.push_back(row);
    group.states.push_back(request->values.states);
  }
  group.shape.targets = common_.shape.targets;
  if (!group.rows.empty()) groups_.push_back(std::move(group));
}

void RowPlans::plan_groups() {
  constexpr double kMostKeptBytes = 500e6;
  std::atomic<double> kept_bytes = 0;
  std::atomic<bool> all_small = true;
  // Most of a thread's share is left for a run in the wider range.
  const double small_bytes = options_.memory_limit / static_cast<double>(4 * threads());
  run_jobs(groups_.size(), "planning", options_.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             Group& group = groups_[i];
             const auto plan = plans_.get(group.shape, {options_.memory_limit, heartbeat});
             plan->require_fit(options_.memory_limit);
             group.cycles = cycles_with_overhead(*plan, group.lanes);
             if (!plan->fits(small_bytes) || group.cycles > kSlabCycles / kStripes)
               all_small = false;
             if (kept_bytes.fetch_add(plan->idle_bytes()) < kMostKeptBytes) group.plan = plan;
           });
  side_by_side_ = all_small;
  for (const Group& group : groups_) {
    for (std::size_t first = 0; first < group.rows.size(); first += group.lanes) {
      jobs_.push_back({&group, first});
      cycles_ += group.cycles;
    }
  }
}

/// Each column enters as a likelihood: one for the state seen, or for all if the cell is missing.
std::vector<double> RowPlans::lane_weights(std::span<const std::size_t> rows,
                                           QueryValues& values) const {
  const std::vector<std::size_t> starts = marginal_starts(plans_.model(), rows_.columns);
  std::vector<double> weights(starts.back() * kBatchRows);
  for (std::size_t column = 0; column < rows_.columns.size(); ++column) {
    double* table = weights.data() + starts[column] * kBatchRows;
    values.weights.push_back(table);
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
      const std::int32_t cell = cells_of(rows_, rows[lane])[column];
      const bool missing = cell == EvidenceRows::kMissing;
      const std::size_t end = missing ? starts[column + 1] - starts[column] : cell + 1;
      for (std::size_t state = missing ? 0 : cell; state < end; ++state)
        table[state * kBatchRows + lane] = 1;
    }
  }
  return weights;
}

void RowPlans::run_job(std::size_t job, std::span<const std::vector<double>> tables,
                       const QueryOptions& options, const Reader& read) const {
  const auto& [group, first] = jobs_[job];
  const auto rows =
      std::span(group->rows).subspan(first, std::min(group->lanes, group->rows.size() - first));
  QueryValues values = common_.values;
  values.tables = tables;
  std::vector<double> weights;
  if (group->lanes == 1) {
    values.states.assign(group->states[first].begin(), group->states[first].end());
  } else {
    weights = lane_weights(rows, values);
  }
  const auto plan = group->plan ? group->plan : plans_.get(group->shape, options);
  plan->run(values, options, [&](const auto& workspace) {
    read({*plan, values, rows, job % kStripes}, &workspace);
  });
}

void RowPlans::run_all(std::span<const std::vector<double>> tables, const Reader& read) const {
  Reporter reporter(options_.progress, "rows");
  const QueryOptions unreported{options_.memory_limit};
  for (std::size_t start = 0, end = 0; start < jobs_.size(); start = end) {
    const double done = static_cast<double>(start) / static_cast<double>(jobs_.size());
    reporter.report(done);
    if (!side_by_side_ || !is_worth_sharing()) {
      run_job(end++, tables,
              {options_.memory_limit, [&](std::string_view, double) { reporter.report(done); }},
              read);
      continue;
    }
    double cycles = 0;
    while (end < jobs_.size() && cycles < kSlabCycles) cycles += jobs_[end++].group->cycles;
    parallel_for(std::min(kStripes, end - start), [&](std::size_t first, std::size_t last) {
      for (std::size_t stripe = first; stripe < last; ++stripe) {
        for (std::size_t job = start + stripe; job < end; job += kStripes)
          run_job(job, tables, unreported, read);
      }
    });
  }
}

}  // namespace hyperdo
