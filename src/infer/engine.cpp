#include "hyperdo/infer/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <mutex>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/noisy.hpp"
#include "infer/existence.hpp"
#include "infer/explanation_search.hpp"
#include "infer/guard.hpp"
#include "infer/noisy_evidence.hpp"
#include "infer/plan_cache.hpp"
#include "infer/readout.hpp"
#include "infer/request.hpp"
#include "infer/rows.hpp"

namespace hyperdo {
namespace {

Goal goal_of(Question question) {
  if (question == Question::kMarginals) return Goal::kMarginals;
  return question == Question::kJoint ? Goal::kJoint : Goal::kMostProbable;
}

bool do_the_same(const Conditions& first, const Conditions& second) {
  const auto same_shift = [](const Shift& a, const Shift& b) {
    return a.setting == b.setting && a.amount == b.amount;
  };
  const auto same_potential = [](const Potential& a, const Potential& b) {
    return !a.noisy && !b.noisy && a.tail == b.tail && a.head == b.head && a.table == b.table;
  };
  return first.intervention == second.intervention &&
         std::ranges::equal(first.shifts, second.shifts, same_shift) &&
         std::ranges::equal(first.policy, second.policy, same_potential);
}

}  // namespace

struct Engine::Cache {
  explicit Cache(const Model& own)
      : model(own), noisy(own), plans(expanded(own)), existence(plans.model()) {}

  /// A request may name only the model's own variables, though plans know auxiliary ones.
  Request request_for(Goal goal, std::span<const VertexId> targets,
                      const Conditions& conditions) const {
    Request request = make_request(model, goal, targets, conditions);
    if (!model.has_noisy()) return request;
    for (const VertexId target : targets) require_known(model, target);
    noisy.complete(request);
    return request;
  }

  /// Where every question goes: here, or to the model that the shifts and the policy make. From
  /// there on, only the settings and the evidence are read.
  std::shared_ptr<Cache> under(const Conditions& conditions) {
    if (changes_mechanisms(conditions)) return changed_by(conditions);
    return {std::shared_ptr<Cache>(), this};  // It owns nothing, so nothing is counted.
  }

  std::shared_ptr<Cache> changed_by(const Conditions& conditions) {
    constexpr std::size_t kMostChanged = 2;
    Conditions change{.shifts = conditions.shifts, .policy = conditions.policy};
    // A setting can cut what would be a cycle through the policy.
    if (!change.policy.empty()) change.intervention = conditions.intervention;
    std::unique_lock lock(mutex);
    for (const auto& [earlier, cache] : changed) {
      if (do_the_same(earlier, change)) return cache;
    }
    lock.unlock();
    auto cache = std::make_shared<Cache>(intervened_model(model, change));
    lock.lock();
    if (changed.size() == kMostChanged) changed.pop_front();
    changed.emplace_back(std::move(change), cache);
    return cache;
  }

  /// Gives up the evidence's probability if that alone is past the memory limit.
  std::shared_ptr<const Plan> plan_for(Request& request, const QueryOptions& options) {
    if (!(options.memory_limit > 0)) {
      throw InputError(fmt::format("the memory limit is {}; give a positive number of bytes",
                                   options.memory_limit));
    }
    auto plan = plans.get(request.shape, options);
    if (plan->fits(options.memory_limit) || !request.shape.wants_evidence ||
        request.shape.targets.empty()) {
      return plan;
    }
    request.shape.wants_evidence = false;
    return plans.get(request.shape, options);
  }

  /// Runs a query and, if it has an answer, calls `read` with its Readout.
  template <class Read>
  LogEvidence answer(Goal goal, std::span<const VertexId> targets, const Conditions& conditions,
                     const QueryOptions& options, Read read) {
    Request request = request_for(goal, targets, conditions);
    const auto plan = plan_for(request, options);
    plan->require_fit(options.memory_limit);
    existence.require_if_possible(request, options);
    Wide sum;
    plan->run(request.values, options, [&](const auto& workspace) {
      const Readout readout(plan->outputs(), request.values, workspace);
      sum = readout.sum();
      if (!sum.is_zero()) read(readout);
    });
    if (sum.is_zero()) {
      require_distribution_if_affordable(request, options);
      throw NoAnswerError(impossible_evidence(model, conditions));
    }
    if (request.shape.wants_evidence) return sum.log();
    return request.has_evidence() ? LogEvidence() : 0.0;
  }

  /// For a query that fails either way: a model without a distribution is the better explanation.
  void require_distribution_if_affordable(const Request& request, const QueryOptions& options) {
    try {
      existence.require(request, options);
    } catch (const LimitError&) {
      return;
    }
  }

  Model model;
  NoisyEvidence noisy;
  PlanCache plans;
  ExistenceCheck existence;
  std::mutex mutex;
  /// The latest changed models, with their plans.
  std::list<std::pair<Conditions, std::shared_ptr<Cache>>> changed;
};

Engine::Engine(Model model) : model_(std::move(model)), cache_(std::make_shared<Cache>(model_)) {}

Marginals Engine::marginals(std::span<const VertexId> targets, const Conditions& conditions,
                            const QueryOptions& options) const {
  Marginals result{{targets.begin(), targets.end()}, {}, {}, {}};
  result.log_evidence =
      cache_->under(conditions)
          ->answer(Goal::kMarginals, targets, conditions, options, [&](const auto& readout) {
            result.starts = marginal_starts(model_, targets);
            result.probabilities.resize(result.starts.back());
            readout.marginals(result.probabilities.data());
          });
  if (!guard_query(model_, targets, conditions, /*is_joint=*/false)) result.log_evidence.reset();
  return result;
}

RowMarginals Engine::marginals_by_row(std::span<const VertexId> targets, const EvidenceRows& rows,
                                      const Conditions& conditions,
                                      const QueryOptions& options) const {
  for (const VertexId target : targets) require_known(model_, target);
  check_rows(model_, rows);
  const auto cache = cache_->under(conditions);
  cache->existence.require(make_request(model_, Goal::kMarginals, targets, conditions), options);
  guard_rows(model_, targets, rows, conditions);
  RowMarginals result = cache->noisy.favours_single_rows(*this, targets, rows, conditions, options)
                            ? marginals_of_single_rows(*this, targets, rows, conditions, options)
                            : marginals_of_rows(cache->plans, targets, rows, conditions, options);
  if (options.allows_impossible_rows) return result;
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    if (std::isfinite(result.log_evidence[row])) continue;
    throw NoAnswerError(fmt::format("row {}: {}", row + 1,
                                    impossible_evidence(model_, with_row(conditions, rows, row))));
  }
  return result;
}

Joint Engine::joint(std::span<const VertexId> targets, const Conditions& conditions,
                    const QueryOptions& options) const {
  Joint result{{targets.begin(), targets.end()}, {}, {}};
  result.log_evidence =
      cache_->under(conditions)
          ->answer(Goal::kJoint, targets, conditions, options,
                   [&](const auto& readout) { result.probabilities = readout.joint(); });
  if (!guard_query(model_, targets, conditions, /*is_joint=*/true)) result.log_evidence.reset();
  return result;
}

Explanation Engine::most_probable(std::span<const VertexId> targets, const Conditions& conditions,
                                  const QueryOptions& options) const {
  if (cache_->under(conditions)->model.has_noisy()) {
    constexpr double kWorthSearching = 1e8;
    const Cost planned = cost(Question::kMostProbable, targets, conditions, options);
    if (planned.operations > kWorthSearching || planned.bytes > options.memory_limit) {
      guard_query(model_, targets, conditions, /*is_joint=*/true);
      if (auto found = search_explanation(*this, targets, conditions, options)) return *found;
    }
  }
  Explanation result;
  result.log_evidence =
      cache_->under(conditions)
          ->answer(Goal::kMostProbable, targets, conditions, options, [&](const auto& readout) {
            result.settings = readout.maximiser(targets, model_.variable_count());
            result.log_probability = std::min(0.0, (readout.maximum() / readout.sum()).log());
          });
  if (!guard_query(model_, targets, conditions, /*is_joint=*/true)) result.log_evidence.reset();
  return result;
}

double Engine::log_partition(const Conditions& conditions, const QueryOptions& options) const {
  const Hypergraph& graph = model_.graph();
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    if (graph.tail(edge).empty()) continue;
    throw InputError(fmt::format(
        "only a Markov network has a partition function, and hyperedge {} ({}) has a tail. Ask for "
        "the probability of the evidence instead",
        edge + 1, describe(graph.names(), graph.hyperedge(edge))));
  }
  if (conditions.intervenes()) {
    throw InputError("a partition function takes no intervention; give those states as evidence");
  }
  const Request request = make_request(model_, Goal::kPartition, all_variables(model_), conditions);
  const auto plan = cache_->plans.get(request.shape, options);
  Wide sum;
  plan->run(request.values, options, [&](const auto& workspace) {
    sum = Readout(plan->outputs(), request.values, workspace).sum();
  });
  if (!sum.is_zero()) return sum.log();
  cache_->require_distribution_if_affordable(request, options);
  throw NoAnswerError(impossible_evidence(model_, conditions));
}

Cost Engine::cost(Question question, std::span<const VertexId> targets,
                  const Conditions& conditions, const QueryOptions& options) const {
  const auto cache = cache_->under(conditions);
  Request request = cache->request_for(goal_of(question), targets, conditions);
  return cache->plan_for(request, options)->cost();
}

}  // namespace hyperdo
