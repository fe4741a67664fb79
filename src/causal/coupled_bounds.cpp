#include <algorithm>
#include <cmath>
#include <utility>

#include "causal/transport.hpp"
#include "causal/twin_bounds.hpp"

namespace hyperdo {
namespace {

/// Removes one variable, or two copies, from the table of what is left.
struct CouplingStep {
  VertexId first;
  /// The same as `first` if there is no pair.
  VertexId second;
  /// Of the table afterwards.
  std::vector<VertexId> scope;
};

struct CouplingPlan {
  std::vector<CouplingStep> steps;
  bool is_sharp = true;
};

std::span<const VertexId> table_parents(const Model& model, VertexId variable) {
  return model.graph().tail(model.graph().incoming(variable)[0]);
}

/// Whether one mechanism can have all the couplings that a step chooses from the table over
/// `scope`. They must depend on its parents alone. Then they can be joined if the pairs of rows
/// form stars, as they do when one world's differing parents are constants. They can also if a
/// binary variable has one differing parent, which is binary, and the same aim in every row.
bool is_attainable(const Model& model, const OpenPart& part, const CouplingStep& step,
                   std::span<const VertexId> scope) {
  const auto before = table_parents(model, step.first);
  const auto after = table_parents(model, step.second);
  bool reads_parents = false;
  for (const VertexId v : scope) {
    if (v == step.first || v == step.second) continue;
    if (std::ranges::count(before, v) + std::ranges::count(after, v) == 0) return false;
    reads_parents = true;
  }
  std::vector<VertexId> old_parents;
  std::vector<VertexId> new_parents;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] == after[i]) continue;
    old_parents.push_back(before[i]);
    new_parents.push_back(after[i]);
  }
  const auto is_constant = [&](VertexId v) { return part.is_constant[v]; };
  return std::ranges::all_of(old_parents, is_constant) ||
         std::ranges::all_of(new_parents, is_constant) ||
         (!reads_parents && model.state_count(step.first) == 2 &&
          cell_count(model, old_parents) == 2);
}

std::optional<CouplingPlan> coupling_plan(const Twin& twin, const OpenPart& part) {
  constexpr double kMostWork = 1e7;
  constexpr double kMostWorkIfSharp = 1e8;
  const Model& model = twin.model;
  const auto channels = static_cast<double>(2 * model.state_count(part.target) + 1);
  CouplingPlan plan;
  std::vector<VertexId> scope{part.target};
  double work = 0;
  for (std::size_t next = model.variable_count(); next-- > 0;) {
    if (!part.is_open[next]) continue;
    const VertexId last(next);
    if (!has_one_table(model, last)) return std::nullopt;
    CouplingStep step{part.is_paired[last] ? twin.first_copy[last] : last, last, scope};
    next = step.first;
    if (part.is_paired[last] && !is_attainable(model, part, step, scope)) plan.is_sharp = false;
    for (const VertexId v : {step.first, step.second}) {
      std::erase(step.scope, v);
      for (const VertexId parent : table_parents(model, v)) {
        if (part.is_constant[parent] || std::ranges::count(step.scope, parent) > 0) continue;
        step.scope.push_back(parent);
      }
    }
    const auto states = static_cast<double>(model.state_count(last));
    work += cell_count(model, step.scope) * channels * states * (part.is_paired[last] ? states : 1);
    if (work > (plan.is_sharp ? kMostWorkIfSharp : kMostWork)) return std::nullopt;
    scope = step.scope;
    plan.steps.push_back(std::move(step));
  }
  return plan;
}

/// For each setting of a scope, the least probability of the open evidence together with each
/// state of the target; then the greatest, negated; and last the probability of that evidence.
/// All are on a common, arbitrary scale.
class CoupledTable {
 public:
  CoupledTable(const Twin& twin, VertexId target)
      : model_(twin.model),
        channels_(2 * model_.state_count(target) + 1),
        scope_{target},
        values_(model_.state_count(target) * channels_),
        states_(model_.variable_count()),
        weights_(model_.variable_count()) {
    const std::size_t count = model_.state_count(target);
    for (std::size_t s = 0; s < count; ++s) {
      values_[s * channels_ + s] = 1;
      values_[s * channels_ + count + s] = -1;
      values_[s * channels_ + 2 * count] = 1;
    }
    for (const auto& [v, state, value] : twin.conditions.intervention) states_[v] = state;
    for (const auto& [v, weights] : twin.conditions.likelihoods) weights_[v] = weights;
    for (const auto& [v, state, value] : twin.conditions.given) {
      weights_[v].resize(model_.state_count(v));
      weights_[v][state] = 1;
    }
  }

  void eliminate(const CouplingStep& step, const std::function<void()>& heartbeat) {
    std::vector<double> result;
    std::size_t cells = 0;
    do {
      if (cells++ % 256 == 0) heartbeat();
      append_cell(step, result);
    } while (next_states(model_, step.scope, states_));
    const double largest = std::ranges::max(result);
    for (double& value : result) value /= largest;
    values_ = std::move(result);
    scope_ = step.scope;
  }

  /// Each channel's expectation under a distribution over the scope.
  std::vector<double> totals(std::span<const double> chances) const {
    std::vector<double> sums(channels_);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      sums[i % channels_] += chances[i / channels_] * values_[i];
    }
    return sums;
  }

 private:
  std::span<const double> row_of(VertexId v) const {
    const std::size_t count = model_.state_count(v);
    return model_.table(model_.graph().incoming(v)[0])
        .subspan(index_at(model_, table_parents(model_, v), states_) * count, count);
  }

  std::size_t stride_of(VertexId variable) const {
    const auto found = std::ranges::find(scope_, variable);
    if (found == scope_.end()) return 0;
    return channels_ * static_cast<std::size_t>(cell_count(model_, {found + 1, scope_.end()}));
  }

  void append_cell(const CouplingStep& step, std::vector<double>& result) {
    const std::span<const double> before = row_of(step.first);
    const std::span<const double> after = row_of(step.second);
    // The same parents give the same state. Equal rows of different parents need not.
    const bool is_tied =
        std::ranges::equal(table_parents(model_, step.first), table_parents(model_, step.second),
                           [&](VertexId a, VertexId b) { return states_[a] == states_[b]; });
    const std::size_t count = before.size();
    const std::size_t down = stride_of(step.first);
    const std::size_t across = step.first == step.second ? 0 : stride_of(step.second);
    const std::vector<double>& weights = weights_[step.first];
    const std::size_t start = index_at(model_, scope_, states_) * channels_;
    costs_.resize(count * count);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const auto cost = [&](std::size_t i, std::size_t j) {
        return values_[start + channel + i * down + j * across] *
               (weights.empty() ? 1 : weights[i]);
      };
      if (is_tied || channel + 1 == channels_) {
        double& sum = result.emplace_back();
        for (std::size_t i = 0; i < count; ++i) sum += before[i] * cost(i, i);
      } else {
        for (std::size_t i = 0; i < costs_.size(); ++i) costs_[i] = cost(i / count, i % count);
        result.push_back(transport_.least_cost(before, after, costs_));
      }
    }
  }

  const Model& model_;
  std::size_t channels_;
  std::vector<VertexId> scope_;
  std::vector<double> values_;
  /// By variable. Those being eliminated stay at zero.
  std::vector<std::size_t> states_;
  std::vector<std::vector<double>> weights_;
  std::vector<double> costs_;
  Transport transport_;
};

}  // namespace

std::optional<std::vector<Bounds>> coupled_bounds(const Engine& engine, const Twin& twin,
                                                  const OpenPart& part,
                                                  const QueryOptions& options) {
  const std::optional<CouplingPlan> plan = coupling_plan(twin, part);
  if (!plan) return std::nullopt;
  const std::vector<VertexId>& boundary = plan->steps.back().scope;
  if (!plan->is_sharp && engine.cost(Question::kJoint, boundary, part.settled, options).operations >
                             kNarrowingOperations) {
    return std::nullopt;
  }
  Reporter reporter(options.progress, "bounding a counterfactual");
  CoupledTable table(twin, part.target);
  for (std::size_t i = 0; i < plan->steps.size(); ++i) {
    const double done = static_cast<double>(i) / static_cast<double>(plan->steps.size());
    table.eliminate(plan->steps[i], [&] { reporter.report(done); });
  }
  const std::vector<double> totals =
      table.totals(engine.joint(boundary, part.settled, options).probabilities);
  if (!std::isnormal(totals.back())) return std::nullopt;
  std::vector<Bounds> bounds(twin.model.state_count(part.target));
  for (std::size_t s = 0; s < bounds.size(); ++s) {
    bounds[s] = {totals[s] / totals.back(), -totals[bounds.size() + s] / totals.back(),
                 plan->is_sharp};
  }
  return bounds;
}

}  // namespace hyperdo
