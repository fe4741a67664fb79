#include "infer/gaussian_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/request.hpp"
#include "infer/rows.hpp"

namespace hyperdo {

struct GaussianEngine::Query {
  Shape shape;
  /// Of both kinds, in increasing order.
  std::vector<Setting> known;
  Conditions categorical;
};

GaussianEngine::GaussianEngine(Model model, std::shared_ptr<FactorCache> factors)
    : model_(std::move(model)), factors_(std::move(factors)) {
  if (!categories_among(model_, all_variables(model_)).empty()) {
    categories_.emplace(categorical_part(model_));
  }
}

auto GaussianEngine::checked(std::span<const VertexId> targets, const Conditions& conditions,
                             const QueryOptions& options) const -> Query {
  check_memory_limit(options);
  check_targets(model_, targets);
  Query query{{}, checked_intervention(model_, conditions.intervention), {}};
  auto& [seeds, set, seen] = query.shape;
  for (const Likelihood& likelihood : conditions.likelihoods) {
    require_known(model_, likelihood.variable);
    if (!model_.is_measurement(likelihood.variable)) continue;
    throw InputError(fmt::format(
        "'{}' is a measurement, and a likelihood weighs states; give its value, or that of a noisy "
        "reading of it",
        model_.name(likelihood.variable)));
  }
  query.categorical.likelihoods = conditions.likelihoods;
  for (const Setting& setting : query.known) {
    if (model_.is_measurement(setting.variable)) {
      set.push_back(setting.variable);
    } else {
      query.categorical.intervention.push_back(setting);
    }
  }
  for (const Setting& setting : conditions.given) require_known(model_, setting);
  std::vector<Setting> all = std::move(query.known);
  all.insert(all.end(), conditions.given.begin(), conditions.given.end());
  std::ranges::stable_sort(all, {}, &Setting::variable);
  query.known = {};
  for (const Setting& setting : all) {
    const bool is_measured = model_.is_measurement(setting.variable);
    if (query.known.empty() || query.known.back().variable != setting.variable) {
      query.known.push_back(setting);
      if (is_measured && !std::ranges::binary_search(set, setting.variable)) {
        seen.push_back(setting.variable);
      }
    } else if (const Setting& first = query.known.back();
               is_measured ? !is_rounding(setting.value - first.value, std::abs(first.value))
                           : setting.state != first.state) {
      throw NoAnswerError(impossible_evidence(model_, conditions));
    }
  }
  std::ranges::copy_if(conditions.given, std::back_inserter(query.categorical.given),
                       [&](const Setting& s) { return !model_.is_measurement(s.variable); });
  seeds = measurements_among(model_, targets);
  seeds.insert(seeds.end(), seen.begin(), seen.end());
  std::sort(seeds.begin(), seeds.end());
  seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
  return query;
}

template <class Value, class Make>
std::shared_ptr<const Value> GaussianEngine::remembered(Recent<Value>& recent, const Shape& shape,
                                                        const QueryOptions& options, Make make) {
  constexpr std::size_t kMostKept = 8;
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(
      recent, shape, [](auto& entry) -> auto& { return entry.first; });
  if (found != recent.end() && found->second->cost().bytes <= options.memory_limit) {
    recent.splice(recent.begin(), recent, found);
    return found->second;
  }
  lock.unlock();
  const std::shared_ptr<Value> made = make();
  made->factorise(options);
  lock.lock();
  recent.emplace_front(shape, made);
  double bytes = 0;
  for (const auto& [kept, value] : recent) bytes += value->cost().bytes;
  while (recent.size() > kMostKept || (recent.size() > 1 && bytes > options.memory_limit / 4)) {
    bytes -= recent.back().second->cost().bytes;
    recent.pop_back();
  }
  return made;
}

std::shared_ptr<const GaussianSystem> GaussianEngine::system_for(const Shape& shape,
                                                                 const QueryOptions& options) {
  return remembered(systems_, shape, options, [&] {
    return std::make_shared<GaussianSystem>(model_, shape[0], shape[1], shape[2], *factors_,
                                            options.memory_limit);
  });
}

GaussianPosterior GaussianEngine::posterior(std::span<const VertexId> targets,
                                            const Conditions& conditions,
                                            const QueryOptions& options) {
  Query query = checked(targets, conditions, options);
  const auto system = system_for(query.shape, options);
  const std::vector<VertexId>& seen = query.shape[2];
  const Shape of_evidence{seen, seen.empty() ? seen : query.shape[1], seen};
  const auto evidence = remembered(evidence_, of_evidence, options, [&] {
    return std::make_shared<GaussianEvidence>(system_for(of_evidence, options), seen,
                                              options.memory_limit);
  });
  const std::vector<LogFactor> measured = measured_likelihood(*evidence, query.known, options);
  std::optional<CategoryPosterior> categories;
  LogEvidence log_evidence = measured.empty() ? 0 : measured[0].logs[0];
  if (categories_) {
    categories = CategoryPosterior::of(*categories_, query.categorical, measured, options);
    log_evidence =
        categories ? categories->log_evidence() : -std::numeric_limits<double>::infinity();
  }
  if (log_evidence && !std::isfinite(*log_evidence)) {
    throw NoAnswerError(impossible_evidence(model_, conditions));
  }
  return {system, evidence, std::move(query.known), std::move(categories), log_evidence, options};
}

std::optional<DenseRows> GaussianEngine::dense_rows(std::span<const VertexId> targets,
                                                    const EvidenceRows& rows,
                                                    const Conditions& conditions,
                                                    const QueryOptions& options) {
  std::vector<VertexId> all = rows.columns;
  all.insert(all.end(), targets.begin(), targets.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (categories_ || !DenseRows::suits(all.size(), rows.row_count)) return std::nullopt;
  try {
    return DenseRows::of(posterior(all, conditions, options).mixture(all, options));
  } catch (const LimitError&) {
    return std::nullopt;
  } catch (const NoAnswerError&) {
    return std::nullopt;
  }
}

RowMarginals GaussianEngine::marginals_by_row(std::span<const VertexId> targets,
                                              const EvidenceRows& rows,
                                              const Conditions& conditions,
                                              const QueryOptions& options) {
  const Query shared = checked(targets, conditions, options);
  // Any later failure is then the row's own.
  if (categories_) categories_->marginals({}, {shared.categorical.intervention}, options);
  QueryOptions each = options;
  RowMarginals answer = empty_answers(model_, targets, rows, each);
  std::vector<std::size_t> order(rows.row_count);
  std::iota(order.begin(), order.end(), 0);
  if (const auto dense = dense_rows(targets, rows, conditions, each)) {
    std::vector<std::uint8_t> is_done(order.size());
    run_jobs(order.size(), "answering rows", options.progress, [&](std::size_t row, const auto&) {
      is_done[row] = dense->answer(rows, row, answer) ? 1 : 0;
    });
    std::erase_if(order, [&](std::size_t row) { return is_done[row] != 0; });
  }
  // Rows with the same cells missing follow one another, and so share their factors.
  const auto cells = [&](std::size_t row) {
    return std::span(rows.states).subspan(row * rows.columns.size(), rows.columns.size());
  };
  std::ranges::stable_sort(order, [&](std::size_t one, std::size_t other) {
    const auto is_missing = [](std::int32_t cell) { return cell == EvidenceRows::kMissing; };
    return std::ranges::lexicographical_compare(cells(one), cells(other), {}, is_missing,
                                                is_missing);
  });
  run_jobs(order.size(), "answering rows", options.progress, [&](auto i, const auto& heartbeat) {
    const QueryOptions own{each.memory_limit, heartbeat};
    const std::size_t row = order[i];
    try {
      put_row(answer, row,
              posterior(targets, with_row(conditions, rows, row), own).marginals(targets, own));
    } catch (const NoAnswerError&) {
      return;
    }
  });
  return answer;
}

Cost GaussianEngine::cost(Question question, std::span<const VertexId> targets,
                          const Conditions& conditions, const QueryOptions& options) {
  constexpr double kNoLimit = std::numeric_limits<double>::infinity();
  const Query query = checked(targets, conditions, options);
  const auto& [seeds, set, seen] = query.shape;
  const GaussianSystem system(model_, seeds, set, seen, *factors_, kNoLimit);
  const auto upstream =
      std::make_shared<GaussianSystem>(model_, seen, set, seen, *factors_, kNoLimit);
  const GaussianEvidence evidence(upstream, seen, options.memory_limit);
  Cost total = system.cost();
  add_cost(total, evidence.cost());
  add_cost(total, likelihood_cost(evidence, query.known));
  const auto measured = static_cast<double>(measurements_among(model_, targets).size());
  total.operations += (1 + measured) * system.sweep_operations();
  if (question == Question::kJoint) {
    add_cost(total, {2 * sizeof(double) * measured * measured, 0, measured * measured});
  }
  if (categories_) {
    add_cost(total, categories_->cost(question, categories_among(model_, targets),
                                      query.categorical, options));
  }
  return total;
}

GaussianPosterior gaussian_posterior(const Model& model, std::span<const VertexId> targets,
                                     const Conditions& conditions, const QueryOptions& options) {
  return GaussianEngine(changes_mechanisms(conditions) ? intervened_model(model, conditions)
                                                       : model)
      .posterior(targets, conditions, options);
}

}  // namespace hyperdo
