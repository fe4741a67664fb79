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
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "infer/existence.hpp"
#include "infer/explanation_search.hpp"
#include "infer/gaussian_engine.hpp"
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
    return !a.noisy && !b.noisy && a.tail == b.tail && a.head == b.head && a.table == b.table &&
           a.is_exact == b.is_exact;
  };
  return first.intervention == second.intervention &&
         std::ranges::equal(first.shifts, second.shifts, same_shift) &&
         std::ranges::equal(first.policy, second.policy, same_potential);
}

/// Throws InputError unless all the targets are measurements, or all are categories.
void require_one_kind(const Model& model, std::span<const VertexId> targets, bool are_measurements,
                      std::string_view question) {
  for (const VertexId target : targets) {
    require_known(model, target);
    if (model.is_measurement(target) == are_measurements) continue;
    throw InputError(fmt::format("'{}' is a {}, and {} is for {}; name only those as targets",
                                 model.name(target), are_measurements ? "category" : "measurement",
                                 question, are_measurements ? "measurements" : "categories"));
  }
}

}  // namespace

struct Engine::Cache {
  /// A model with measurements has no plans of its own. It shares the factors of `original`.
  explicit Cache(const Model& own, const Cache* original = nullptr)
      : model(own),
        noisy(own),
        plans(own.has_measurements() ? Model({}, {}) : expanded(own)),
        existence(plans.model()) {
    if (!own.has_measurements()) return;
    gaussian = std::make_unique<GaussianEngine>(
        own, original != nullptr ? original->gaussian->factors() : std::make_shared<FactorCache>());
  }

  GaussianPosterior posterior(std::span<const VertexId> targets, const Conditions& conditions,
                              const QueryOptions& options) {
    if (!gaussian) throw InputError("the model has no measurement; ask for probabilities instead");
    return under(conditions)->gaussian->posterior(targets, conditions, options);
  }

  /// Puts a question about the categories of a mixed model to the engine of their posterior.
  template <class Answer>
  Answer about_categories(Answer (Engine::*ask)(std::span<const VertexId>, const Conditions&,
                                                const QueryOptions&) const,
                          std::span<const VertexId> targets, const Conditions& conditions,
                          const QueryOptions& options) {
    const GaussianPosterior found = posterior(targets, conditions, options);
    const CategoryPosterior* categories = found.categories();
    if (categories == nullptr) throw InputError("the model has no category; ask for means instead");
    Answer result = (categories->engine().*ask)(targets, categories->conditions(), options);
    result.log_evidence = found.log_evidence();
    if (!guard_query(model, targets, conditions, /*is_joint=*/true)) result.log_evidence.reset();
    return result;
  }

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
    auto cache = std::make_shared<Cache>(intervened_model(model, change), this);
    lock.lock();
    if (changed.size() == kMostChanged) changed.pop_front();
    changed.emplace_back(std::move(change), cache);
    return cache;
  }

  /// Gives up the evidence's probability if that alone is past the memory limit.
  std::shared_ptr<const Plan> plan_for(Request& request, const QueryOptions& options) {
    check_memory_limit(options);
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
  /// Null unless the model has measurements.
  std::unique_ptr<GaussianEngine> gaussian;
  std::mutex mutex;
  /// The latest changed models, with their plans.
  std::list<std::pair<Conditions, std::shared_ptr<Cache>>> changed;
};

Engine::Engine(Model model) : model_(std::move(model)), cache_(std::make_shared<Cache>(model_)) {}

Marginals Engine::marginals(std::span<const VertexId> targets, const Conditions& conditions,
                            const QueryOptions& options) const {
  Marginals result{{targets.begin(), targets.end()}, {}, {}, {}};
  if (model_.has_measurements()) {
    result = cache_->posterior(targets, conditions, options).marginals(targets, options);
  } else {
    result.log_evidence =
        cache_->under(conditions)
            ->answer(Goal::kMarginals, targets, conditions, options, [&](const auto& readout) {
              result.starts = marginal_starts(model_, targets);
              result.probabilities.resize(result.starts.back());
              readout.marginals(result.probabilities.data());
            });
  }
  if (!guard_query(model_, targets, conditions, /*is_joint=*/false)) result.log_evidence.reset();
  return result;
}

std::vector<double> Engine::means(std::span<const VertexId> targets, const Conditions& conditions,
                                  const QueryOptions& options) const {
  require_one_kind(model_, targets, /*are_measurements=*/true, "a mean");
  std::vector<double> result = cache_->posterior(targets, conditions, options).means(targets);
  guard_query(model_, targets, conditions, /*is_joint=*/false);
  return result;
}

Mixture Engine::mixture(std::span<const VertexId> targets, const Conditions& conditions,
                        const QueryOptions& options) const {
  require_one_kind(model_, targets, /*are_measurements=*/true, "a covariance");
  Mixture result = cache_->posterior(targets, conditions, options).mixture(targets, options);
  // The parts say how the targets go with their categories.
  std::vector<VertexId> shown = result.targets;
  for (const Setting& setting : result.parts.front().settings) shown.push_back(setting.variable);
  if (!guard_query(model_, shown, conditions, /*is_joint=*/true)) result.log_evidence.reset();
  return result;
}

RowMarginals Engine::marginals_by_row(std::span<const VertexId> targets, const EvidenceRows& rows,
                                      const Conditions& conditions,
                                      const QueryOptions& options) const {
  for (const VertexId target : targets) require_known(model_, target);
  check_rows(model_, rows);
  const auto cache = cache_->under(conditions);
  if (!cache->gaussian) {
    cache->existence.require(make_request(model_, Goal::kMarginals, targets, conditions), options);
  }
  guard_rows(model_, targets, rows, conditions);
  RowMarginals result;
  if (cache->gaussian) {
    result = cache->gaussian->marginals_by_row(targets, rows, conditions, options);
  } else if (cache->noisy.favours_single_rows(*this, targets, rows, conditions, options)) {
    result = marginals_of_single_rows(*this, targets, rows, conditions, options);
  } else {
    result = marginals_of_rows(cache->plans, targets, rows, conditions, options);
  }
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
  if (model_.has_measurements()) {
    require_one_kind(model_, targets, /*are_measurements=*/false, "a joint table");
    return cache_->about_categories(&Engine::joint, targets, conditions, options);
  }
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
  if (model_.has_measurements()) {
    require_one_kind(model_, targets, /*are_measurements=*/false, "the most probable setting");
    return cache_->about_categories(&Engine::most_probable, targets, conditions, options);
  }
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
  require_categories(model_, "a partition function");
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
  if (cache->gaussian) return cache->gaussian->cost(question, targets, conditions, options);
  Request request = cache->request_for(goal_of(question), targets, conditions);
  return cache->plan_for(request, options)->cost();
}

}  // namespace hyperdo
