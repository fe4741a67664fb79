#include "infer/request.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/intervention.hpp"

namespace hyperdo {
namespace {

void check_likelihood(const Model& model, const Likelihood& likelihood) {
  require_known(model, likelihood.variable);
  const auto states = model.states(likelihood.variable);
  const std::string& name = model.name(likelihood.variable);
  if (likelihood.weights.size() != states.size()) {
    throw InputError(fmt::format("the likelihood of '{}' has {} weights; give one for each of {}",
                                 name, likelihood.weights.size(), listed(states)));
  }
  for (const double weight : likelihood.weights) {
    if (weight >= 0 && std::isfinite(weight)) continue;
    throw InputError(fmt::format(
        "the likelihood of '{}' has the weight {}; weights must be finite and not negative", name,
        weight));
  }
}

}  // namespace

double default_memory_limit() {
  static const double half_of_memory = 0.5 * static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                                       static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(4e9, half_of_memory);
}

void check_targets(const Model& model, std::span<const VertexId> targets) {
  std::vector<bool> seen(model.variable_count());
  for (const VertexId target : targets) {
    require_known(model, target);
    if (seen[target]) {
      throw InputError(
          fmt::format("the target '{}' is listed twice; list it once", model.name(target)));
    }
    seen[target] = true;
  }
}

void check_memory_limit(const QueryOptions& options) {
  if (options.memory_limit > 0) return;
  throw InputError(
      fmt::format("the memory limit is {}; give a positive number of bytes", options.memory_limit));
}

std::vector<Setting> Request::intervention() const {
  std::vector<Setting> settings(shape.intervened_count);
  for (std::size_t i = 0; i < settings.size(); ++i)
    settings[i] = {shape.fixed[i], values.states[i]};
  return settings;
}

Request make_request(const Model& model, Goal goal, std::span<const VertexId> targets,
                     const Conditions& conditions) {
  Request request{{.goal = goal, .targets = {targets.begin(), targets.end()}}, {}};
  request.shape.fixed.reserve(conditions.intervention.size() + conditions.given.size());
  request.values.states.reserve(request.shape.fixed.capacity());
  const auto fix = [&](const Setting& setting) {
    request.shape.fixed.push_back(setting.variable);
    request.values.states.push_back(setting.state);
  };
  const std::vector<Setting> intervention = checked_intervention(model, conditions.intervention);
  std::ranges::for_each(intervention, fix);
  request.shape.intervened_count = intervention.size();

  for (const Likelihood& likelihood : conditions.likelihoods) {
    check_likelihood(model, likelihood);
    request.shape.weighted.push_back(likelihood.variable);
    request.values.weights.push_back(likelihood.weights.data());
  }

  std::vector<Setting> given = conditions.given;
  for (const Setting& setting : given) require_known(model, setting);
  std::ranges::sort(given, {}, &Setting::variable);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto set =
        std::ranges::lower_bound(intervention, given[i].variable, {}, &Setting::variable);
    const Setting* earlier = i > 0 ? &given[i - 1] : nullptr;
    if (set != intervention.end() && set->variable == given[i].variable) earlier = &*set;
    if (earlier == nullptr || earlier->variable != given[i].variable) {
      fix(given[i]);
    } else if (earlier->state != given[i].state) {
      throw NoAnswerError(impossible_evidence(model, conditions));
    }
  }
  request.shape.wants_evidence = request.has_evidence();
  return request;
}

std::string impossible_evidence(const Model& model, const Conditions& conditions) {
  std::string evidence = describe(model, conditions.given);
  if (!conditions.likelihoods.empty()) {
    std::vector<VertexId> weighted;
    weighted.reserve(conditions.likelihoods.size());
    for (const Likelihood& likelihood : conditions.likelihoods)
      weighted.push_back(likelihood.variable);
    evidence += fmt::format("{}the likelihood of {}", evidence.empty() ? "" : " with ",
                            listed(model.graph().names(), weighted));
  }
  const std::string under = conditions.intervenes()
                                ? "under " + describe_intervention(model, conditions)
                                : "in this model";
  return fmt::format(
      "impossible evidence: {} has probability zero {}. Check the {}, or leave some of it out",
      evidence, under, model.has_measurements() ? "states and values" : "states");
}

}  // namespace hyperdo
