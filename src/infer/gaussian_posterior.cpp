#include "infer/gaussian_posterior.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/jobs.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/readout.hpp"

namespace hyperdo {
namespace {

/// Calls `job(first, width, options)` for each panel of `count` columns, on all threads.
template <class Job>
void for_each_panel(std::size_t count, const QueryOptions& options, Job job) {
  if (count == 0) return;
  if (count <= Panel::kWidth) return job(0, count, options);
  run_jobs((count + Panel::kWidth - 1) / Panel::kWidth, "finding variances", options.progress,
           [&](std::size_t i, const Progress& heartbeat) {
             const std::size_t first = i * Panel::kWidth;
             job(first, std::min(Panel::kWidth, count - first),
                 QueryOptions{options.memory_limit, heartbeat});
           });
}

}  // namespace

GaussianPosterior::GaussianPosterior(std::shared_ptr<const GaussianSystem> system,
                                     std::shared_ptr<const GaussianEvidence> evidence,
                                     std::vector<Setting> known,
                                     std::optional<CategoryPosterior> categories,
                                     LogEvidence log_evidence, const QueryOptions& options)
    : system_(std::move(system)),
      evidence_(std::move(evidence)),
      known_(std::move(known)),
      categories_(std::move(categories)),
      log_evidence_(log_evidence),
      intercepts_(intercepts_of(*system_, known_)) {
  if (!categories_ || intercepts_.groups.empty()) return;
  std::vector<VertexId> alone;
  std::vector<VertexId> all;
  for (const InterceptGroup& group : intercepts_.groups) {
    if (group.scope.size() == 1) alone.push_back(group.scope[0]);
    all.insert(all.end(), group.scope.begin(), group.scope.end());
  }
  categories_->keep_marginals(alone, options);
  for (const InterceptGroup& group : intercepts_.groups) {
    margins_.push_back(categories_->margin(group.scope, options));
  }
  if (margins_.size() > 1) clusters_ = categories_->clusters(all);
}

void GaussianPosterior::forward(Panel& panel, const Panel* noise) const {
  system_->forward(panel, noise);
  const auto informative = evidence_->informative();
  Panel seen(informative.size(), panel.width);
  for (std::size_t i = 0; i < informative.size(); ++i) {
    std::fill_n(seen[i], panel.width, known(informative[i])->value);
  }
  evidence_->condition(*system_, panel, seen);
  for (const Setting& setting : known_) {
    if (!system_->has_row(setting.variable)) continue;
    std::fill_n(panel[system_->row(setting.variable)], panel.width, setting.value);
  }
}

std::vector<double> GaussianPosterior::means(std::span<const VertexId> targets) const {
  Panel panel(system_->size(), 1);
  panel.values = intercepts_.base;
  for (std::size_t g = 0; g < margins_.size(); ++g) {
    for (std::size_t s = 1; s < margins_[g].size(); ++s) {
      intercepts_.groups[g].add_to(panel, 0, s, margins_[g][s]);
    }
  }
  forward(panel);
  std::vector<double> found;
  found.reserve(targets.size());
  for (const VertexId v : targets) {
    found.push_back(system_->has_row(v) ? panel.values[system_->row(v)] : known(v)->value);
  }
  return found;
}

Panel GaussianPosterior::unit_columns(std::span<const VertexId> targets) const {
  Panel panel(system_->size(), targets.size());
  for (std::size_t k = 0; k < targets.size(); ++k) {
    if (known(targets[k]) == nullptr) panel[system_->row(targets[k])][k] = 1;
  }
  return panel;
}

auto GaussianPosterior::effects(const Panel& gradients, std::size_t column) const
    -> std::vector<Effect> {
  std::vector<Effect> found;
  for (std::size_t g = 0; g < margins_.size(); ++g) {
    const InterceptGroup& group = intercepts_.groups[g];
    std::vector<double> sums;
    for (std::size_t i = 0; i < group.rows.size(); ++i) {
      const double gradient = gradients[group.rows[i]][column];
      if (gradient == 0) continue;
      sums.resize(group.setting_count);
      add_multiple(sums.data(), gradient, &group.values[i * sums.size()], sums.size());
    }
    if (sums.empty()) continue;
    const double average = std::inner_product(sums.begin(), sums.end(), margins_[g].begin(), 0.0);
    for (double& sum : sums) sum -= average;
    found.push_back({&group, std::move(sums)});
  }
  return found;
}

double GaussianPosterior::variance_between(std::vector<Effect> effects,
                                           const QueryOptions& options) const {
  const Model& model = system_->model();
  Reporter reporter(options.progress, "finding variances");
  const auto covariance = [&](const Effect& one, const Effect& other) {
    const auto scope = joint_scope(model, std::array{one.group, other.group}).variables;
    const auto weights = categories()->margin(scope, options);
    const auto ones = part_settings(model, scope, one.group->scope);
    const auto others = part_settings(model, scope, other.group->scope);
    double sum = 0;
    for (std::size_t s = 0; s < weights.size(); ++s) {
      sum += weights[s] * one.by_setting[ones[s]] * other.by_setting[others[s]];
    }
    return sum;
  };
  // Effects are independent unless they have a cluster in common.
  std::map<std::size_t, std::vector<std::size_t>> earlier_in;
  std::vector<std::size_t> last_paired(effects.size(), effects.size());
  double variance = 0;
  for (std::size_t i = 0; i < effects.size(); ++i) {
    variance += covariance(effects[i], effects[i]);
    if (effects.size() == 1) break;
    last_paired[i] = i;
    for (const VertexId category : effects[i].group->scope) {
      std::vector<std::size_t>& earlier = earlier_in[clusters_[category]];
      for (const std::size_t j : earlier) {
        if (std::exchange(last_paired[j], i) == i) continue;
        reporter.report(static_cast<double>(i) / static_cast<double>(effects.size()));
        variance += 2 * covariance(effects[i], effects[j]);
      }
      earlier.push_back(i);
    }
  }
  return std::max(variance, 0.0);
}

std::vector<double> GaussianPosterior::variances_of_sums(Panel weights,
                                                         const QueryOptions& options) const {
  for (const Setting& setting : known_) {
    if (!system_->has_row(setting.variable)) continue;
    std::fill_n(weights[system_->row(setting.variable)], weights.width, 0.0);
  }
  const Panel noise = backward(weights);
  std::vector<double> found(weights.width);
  for (std::size_t row = 0; row < system_->size(); ++row) {
    for (std::size_t k = 0; k < found.size(); ++k) found[k] += noise[row][k] * noise[row][k];
  }
  for (std::size_t k = 0; k < found.size(); ++k) {
    found[k] += variance_between(effects(weights, k), options);
  }
  return found;
}

std::vector<double> GaussianPosterior::variances(std::span<const VertexId> targets,
                                                 const QueryOptions& options) const {
  // A component on which nothing random acts has all its variances in its own factor.
  constexpr std::size_t kMany = 256;
  std::vector<double> by_row(system_->size(), -1);
  if (targets.size() > kMany && evidence_->informative().empty() && margins_.empty()) {
    for (const GaussianSystem::Block& block : system_->blocks()) {
      bool is_root = !block.is_exact;
      for (std::size_t row = block.first; row < block.end; ++row) {
        is_root = is_root && system_->slopes(row).empty();
      }
      if (is_root) std::ranges::copy(system_->inverse_diagonal(block), &by_row[block.first]);
    }
  }
  std::vector<VertexId> left;
  for (const VertexId v : targets) {
    if (known(v) == nullptr && by_row[system_->row(v)] < 0) left.push_back(v);
  }
  std::ranges::sort(left, {}, [&](VertexId v) { return system_->row(v); });
  for_each_panel(left.size(), options, [&](auto first, auto width, const QueryOptions& own) {
    const auto some = std::span(left).subspan(first, width);
    const std::vector<double> found = variances_of_sums(unit_columns(some), own);
    for (std::size_t k = 0; k < width; ++k) by_row[system_->row(some[k])] = found[k];
  });
  std::vector<double> found;
  found.reserve(targets.size());
  for (const VertexId v : targets) found.push_back(known(v) ? 0 : by_row[system_->row(v)]);
  return found;
}

Marginals GaussianPosterior::marginals(std::span<const VertexId> targets,
                                       const QueryOptions& options) const {
  const Model& model = system_->model();
  Marginals result{
      {targets.begin(), targets.end()}, {}, marginal_starts(model, targets), log_evidence_};
  const std::vector<VertexId> measured = measurements_among(model, targets);
  if (categories_) categories_->keep_marginals(categories_among(model, targets), options);
  const std::vector<double> centres = means(measured);
  const std::vector<double> spreads = variances(measured, options);
  std::vector<double>& numbers = result.probabilities;
  for (std::size_t next = 0; const VertexId target : targets) {
    if (model.is_measurement(target)) {
      numbers.insert(numbers.end(), {centres[next], spreads[next]});
      ++next;
    } else {
      const auto margin = categories()->margin({target}, options);
      numbers.insert(numbers.end(), margin.begin(), margin.end());
    }
  }
  return result;
}

Mixture GaussianPosterior::mixture(std::span<const VertexId> targets,
                                   const QueryOptions& options) const {
  const std::size_t count = targets.size();
  require_memory(2.0 * sizeof(double) * static_cast<double>(count * count), options,
                 fmt::format("the covariances of {} measurements", count), "Ask about fewer");
  Mixture result{{targets.begin(), targets.end()}, means(targets), {}, {}, {}, log_evidence_};
  std::vector<double>& within = result.covariances_within;
  within.resize(count * count);
  std::vector<std::vector<Effect>> by_target(count);
  for_each_panel(count, options, [&](auto first, auto width, const QueryOptions&) {
    Panel gradients = unit_columns(targets.subspan(first, width));
    const Panel noise = backward(gradients);
    Panel covariances(system_->size(), width);
    system_->forward(covariances, &noise);
    for (std::size_t k = 0; k < width; ++k) {
      const std::size_t i = first + k;
      by_target[i] = effects(gradients, k);
      for (std::size_t j = 0; j < i; ++j) {
        if (known(targets[j]) != nullptr) continue;
        within[i * count + j] = within[j * count + i] = covariances[system_->row(targets[j])][k];
      }
      for (std::size_t row = 0; row < system_->size(); ++row) {
        within[i * count + i] += noise[row][k] * noise[row][k];
      }
    }
  });
  add_parts(result, by_target, options);
  result.covariances = within;
  for (const Mixture::Part& part : result.parts) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < count; ++j) {
        result.covariances[i * count + j] +=
            part.weight * ((part.means[i] - result.means[i]) * (part.means[j] - result.means[j]));
      }
    }
  }
  return result;
}

void GaussianPosterior::add_parts(Mixture& mixture, std::span<const std::vector<Effect>> effects,
                                  const QueryOptions& options) const {
  const Model& model = system_->model();
  std::vector<const InterceptGroup*> groups;
  for (const auto& own : effects) {
    for (const Effect& effect : own) groups.push_back(effect.group);
  }
  if (groups.empty()) return mixture.parts.push_back({.settings = {}, .means = mixture.means});
  const auto [scope, count] = joint_scope(model, groups);
  const std::size_t part_bytes = 2 * sizeof(Mixture::Part) + scope.size() * sizeof(Setting) +
                                 mixture.means.size() * sizeof(double);
  require_memory(count * static_cast<double>(part_bytes), options,
                 fmt::format("the mixture's {:.3g} parts, one for each setting of {},", count,
                             listed(model.graph().names(), scope)),
                 "Ask for means and variances alone, observe some of those");
  const auto weights = categories()->margin(scope, options);
  for (std::size_t s = 0; s < weights.size(); ++s) {
    std::vector<Setting> settings(scope.size());
    for (std::size_t i = scope.size(), rest = s; i-- > 0; rest /= model.state_count(scope[i])) {
      settings[i] = {scope[i], StateId(rest % model.state_count(scope[i]))};
    }
    mixture.parts.push_back({std::move(settings), weights[s], mixture.means});
  }
  for (std::size_t i = 0; i < effects.size(); ++i) {
    for (const auto& [group, by_setting] : effects[i]) {
      const auto own = part_settings(model, scope, group->scope);
      for (std::size_t s = 0; s < own.size(); ++s) mixture.parts[s].means[i] += by_setting[own[s]];
    }
  }
  std::erase_if(mixture.parts, [](const Mixture::Part& part) { return part.weight == 0; });
}

}  // namespace hyperdo
