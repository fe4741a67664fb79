#include "hyperdo/infer/margins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/gap_margins.hpp"
#include "infer/readout.hpp"
#include "infer/rows.hpp"

namespace hyperdo {
namespace {

using LaneWeights = std::array<double, kBatchRows>;

/// Adds each lane's table, scaled to sum to its weight.
template <class Number>
void add_margin(const Number* table, std::size_t row_stride, std::span<const OffsetPair> cells,
                std::span<const double> weights, double* out) {
  for (std::size_t lane = 0; lane < weights.size(); ++lane, table += row_stride) {
    Number total{};
    for (const OffsetPair at : cells) total = total + table[in_a(at)];
    if (!(Number() < total)) continue;
    for (const OffsetPair at : cells) {
      out[in_b(at)] += weights[lane] * static_cast<double>(table[in_a(at)] / total);
    }
  }
}

/// The same for adjacent lanes, in loops that vectorise. False if a scale is out of range.
bool add_adjacent_margin(const double* table, std::span<const OffsetPair> cells,
                         const LaneWeights& weights, double* out) {
  LaneWeights scales{};
  for (const OffsetPair at : cells) {
    for (std::size_t lane = 0; lane < kBatchRows; ++lane) scales[lane] += table[in_a(at) + lane];
  }
  for (std::size_t lane = 0; lane < kBatchRows; ++lane) {
    scales[lane] = weights[lane] / (scales[lane] + (weights[lane] == 0 ? 1 : 0));
  }
  if (!std::isfinite(std::reduce(scales.begin(), scales.end()))) return false;
  for (const OffsetPair at : cells) {
    std::array<double, 8> sums{};
    for (std::size_t lane = 0; lane < kBatchRows; lane += sums.size()) {
      for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] += scales[lane + i] * table[in_a(at) + lane + i];
    }
    out[in_b(at)] += std::reduce(sums.begin(), sums.end());
  }
  return true;
}

template <class Number>
double add_batch(const Batch& batch, const Workspace<Number>& workspace,
                 std::span<const double> row_weights, std::span<std::vector<double>> margins) {
  const Outputs& outputs = batch.plan.outputs();
  const Readout readout(outputs, batch.values, workspace);
  LaneWeights weights{};
  double log_total = 0;
  for (std::size_t lane = 0; lane < batch.rows.size(); ++lane) {
    const double weight = row_weights[batch.rows[lane]];
    if (weight == 0) continue;
    const Wide sum = readout.sum(lane);
    log_total += weight * sum.log();
    if (!sum.is_zero()) weights[lane] = weight;
  }
  const std::vector<std::size_t> starts = batch.plan.slice_starts(batch.values);
  for (std::size_t i = 0; i < outputs.margins.size(); ++i) {
    const auto& [table, output] = outputs.margins[i];
    const Number* found = workspace.table(output.tensor);
    double* out = margins[table.edge].data() + starts[table.input];
    if constexpr (std::is_same_v<Number, double>) {
      if (output.row_stride == 1 && add_adjacent_margin(found, outputs.cells[i], weights, out))
        continue;
    }
    add_margin(found, output.row_stride, outputs.cells[i],
               std::span(weights).first(batch.rows.size()), out);
  }
  return log_total;
}

}  // namespace

/// Margins by the engine's plans.
struct PlannedMargins {
  static constexpr double kLikelyRuns = 30;

  PlannedMargins(const Model& model, Goal goal, EvidenceRows evidence,
                 std::vector<double> row_weights, const std::vector<Setting>& intervention,
                 const QueryOptions& options)
      : cache(model),
        rows(std::move(evidence)),
        weights(std::move(row_weights)),
        conditions{intervention},
        plans(cache, goal, all_variables(model), rows, conditions, options, kLikelyRuns) {}

  double add_to(std::span<std::vector<double>> margins,
                std::span<const std::vector<double>> tables) const;

  PlanCache cache;
  EvidenceRows rows;
  std::vector<double> weights;
  Conditions conditions;
  RowPlans plans;
};

double PlannedMargins::add_to(std::span<std::vector<double>> margins,
                              std::span<const std::vector<double>> tables) const {
  // The first stripe adds to the margins themselves, and each other to its own. Quick work is on
  // one thread and in one order, and needs no others.
  const bool is_shared = plans.is_worth_sharing();
  std::array<std::vector<std::vector<double>>, RowPlans::kStripes> own;
  std::array<double, RowPlans::kStripes> logs{};
  plans.run(tables, [&](const Batch& batch, const auto& workspace) {
    auto& stripe = own[batch.stripe];
    if (is_shared && batch.stripe > 0 && stripe.empty()) {
      for (const std::vector<double>& table : tables) stripe.emplace_back(table.size());
    }
    logs[batch.stripe] += add_batch(batch, workspace, weights, stripe.empty() ? margins : stripe);
  });
  for (const auto& stripe : own) {
    for (std::size_t edge = 0; edge < stripe.size(); ++edge) {
      std::ranges::transform(margins[edge], stripe[edge], margins[edge].begin(), std::plus());
    }
  }
  return std::accumulate(logs.begin(), logs.end(), 0.0);
}

struct Margins::Data {
  /// What `gaps` was made from, for tables that it cannot serve.
  struct Whole {
    Model model;
    EvidenceRows rows;
    std::vector<double> weights;
    QueryOptions options;
  };

  std::optional<GapMargins> gaps;
  std::optional<Whole> whole;
  /// The rows that `gaps` leaves.
  std::optional<PlannedMargins> planned;
};

Margins::Margins(const Model& model, Normalisers normalisers, EvidenceRows rows,
                 std::vector<double> weights, const std::vector<Setting>& intervention,
                 const QueryOptions& options) {
  require_categories(model, "a table of margins");
  check_rows(model, rows);
  if (weights.size() != rows.row_count)
    throw InputError("give one weight for each row of evidence");
  const Goal goal = normalisers == Normalisers::kIncluded ? Goal::kMargins : Goal::kProductMargins;
  auto data = std::make_shared<Data>();
  if (goal == Goal::kMargins && intervention.empty() && GapMargins::suits(model, rows.row_count)) {
    const GapMargins& gaps = data->gaps.emplace(model, rows, weights);
    EvidenceRows rest{rows.columns, gaps.left().size(), {}};
    std::vector<double> rest_weights;
    for (const std::size_t row : gaps.left()) {
      const auto cells =
          std::span(rows.states).subspan(row * rows.columns.size(), rows.columns.size());
      rest.states.insert(rest.states.end(), cells.begin(), cells.end());
      rest_weights.push_back(weights[row]);
    }
    data->whole = Data::Whole{model, std::exchange(rows, std::move(rest)),
                              std::exchange(weights, std::move(rest_weights)), options};
  }
  data->planned.emplace(model, goal, std::move(rows), std::move(weights), intervention, options);
  data_ = std::move(data);
}

double Margins::cycles() const {
  return data_->planned->plans.cycles() + (data_->gaps ? data_->gaps->cycles() : 0);
}

double Margins::add_to(std::span<std::vector<double>> margins,
                       std::span<const std::vector<double>> tables) const {
  const auto enumerated = data_->gaps ? data_->gaps->add_to(margins, tables) : 0.0;
  if (enumerated) return *enumerated + data_->planned->add_to(margins, tables);
  const auto& [model, rows, weights, options] = *data_->whole;
  return PlannedMargins(model, Goal::kMargins, rows, weights, {}, options).add_to(margins, tables);
}

}  // namespace hyperdo
