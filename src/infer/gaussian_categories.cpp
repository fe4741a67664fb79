#include "infer/gaussian_categories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {
namespace {

constexpr double kLogRangeOfPiece = 700;

}  // namespace

VertexId add_witness(const Model& model, std::vector<Variable>& variables,
                     std::vector<Potential>& potentials, const Potential& weights) {
  const VertexId witness(variables.size());
  std::string name = fmt::format("evidence {}", variables.size());
  while (model.graph().names().find(name)) name += '\'';
  variables.push_back({std::move(name), {"other", "seen"}});
  std::vector<double> table;
  table.reserve(2 * weights.table.size());
  for (const double weight : weights.table) table.insert(table.end(), {1 - weight, weight});
  potentials.push_back({weights.tail, {witness}, std::move(table)});
  return witness;
}

CategoryPosterior::CategoryPosterior(Engine engine, Conditions conditions)
    : engine_(std::move(engine)), conditions_(std::move(conditions)) {}

std::optional<CategoryPosterior> CategoryPosterior::of(const Engine& prior,
                                                       const Conditions& conditions,
                                                       std::span<const LogFactor> measured,
                                                       const QueryOptions& options) {
  // Without this the engine's errors would speak of the likelihoods and witnesses.
  const auto log_probability = [&](const CategoryPosterior& of) {
    return of.engine_.marginals({}, of.conditions_, options).log_evidence;
  };
  CategoryPosterior plain(prior, conditions);
  plain.log_evidence_ = log_probability(plain);
  double scale = 0;
  for (const LogFactor& factor : measured) scale += std::ranges::max(factor.logs);
  if (!std::isfinite(scale)) return std::nullopt;
  if (measured.size() <= 1) {
    if (plain.log_evidence_) *plain.log_evidence_ += scale;
    return plain;
  }
  for (const double pieces : {1.0, 16.0, 256.0, 4096.0}) {
    CategoryPosterior found(prior, conditions);
    const bool is_cut = found.weigh(measured, pieces);
    try {
      found.log_evidence_ = log_probability(found);
    } catch (const NoAnswerError&) {
      if (is_cut) continue;
      return std::nullopt;
    }
    // The settings that were cut have no more than this weight.
    if (is_cut && found.log_evidence_ < 40 - pieces * kLogRangeOfPiece) continue;
    if (found.log_evidence_) *found.log_evidence_ += scale;
    return found;
  }
  throw LimitError(
      "the measured evidence is thousands of standard deviations from all that the categories "
      "allow; check its units");
}

bool CategoryPosterior::weigh(std::span<const LogFactor> measured, double pieces) {
  bool is_cut = false;
  std::vector<Potential> joint_weights;
  for (const auto& [scope, logs] : measured) {
    if (scope.empty()) continue;
    const double most = std::ranges::max(logs);
    double range = 0;
    for (const double log : logs) range = std::isinf(log) ? range : std::max(range, most - log);
    const double count = std::clamp(std::ceil(range / kLogRangeOfPiece), 1.0, pieces);
    is_cut = is_cut || range > pieces * kLogRangeOfPiece;
    std::vector<double> weights = logs;
    for (double& weight : weights) {
      weight = most - weight > pieces * kLogRangeOfPiece ? 0 : std::exp((weight - most) / count);
    }
    for (auto left = static_cast<std::size_t>(count); left > 0; --left) {
      if (scope.size() == 1) {
        conditions_.likelihoods.push_back({scope[0], weights});
      } else {
        joint_weights.push_back({scope, {}, weights});
      }
    }
  }
  if (joint_weights.empty()) return is_cut;
  std::vector<Variable> variables = variables_of(engine_.model());
  std::vector<Potential> potentials = potentials_of(engine_.model());
  for (const Potential& weights : joint_weights) {
    conditions_.given.push_back(
        {add_witness(engine_.model(), variables, potentials, weights), StateId(1)});
  }
  engine_ = Engine({std::move(variables), std::move(potentials)});
  return is_cut;
}

std::span<const double> CategoryPosterior::margin(const std::vector<VertexId>& scope,
                                                  const QueryOptions& options) const {
  std::unique_lock lock(kept_->mutex);
  if (const auto found = kept_->margins.find(scope); found != kept_->margins.end()) {
    return found->second;
  }
  lock.unlock();
  Joint joint = engine_.joint(scope, conditions_, options);
  lock.lock();
  return kept_->margins.try_emplace(scope, std::move(joint.probabilities)).first->second;
}

void CategoryPosterior::keep_marginals(std::span<const VertexId> variables,
                                       const QueryOptions& options) const {
  if (variables.empty()) return;
  const Marginals found = engine_.marginals(variables, conditions_, options);
  const std::scoped_lock lock(kept_->mutex);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    kept_->margins.try_emplace({variables[i]}, found.of(i).begin(), found.of(i).end());
  }
}

std::vector<std::size_t> CategoryPosterior::clusters(std::span<const VertexId> variables) const {
  const Hypergraph& graph = engine_.model().graph();
  std::vector<VertexId> seeds(variables.begin(), variables.end());
  std::vector<bool> is_set(graph.vertex_count());
  for (const Setting& setting : conditions_.intervention) is_set[setting.variable] = true;
  std::vector<bool> is_known = is_set;
  for (const Setting& setting : conditions_.given) {
    is_known[setting.variable] = true;
    seeds.push_back(setting.variable);
  }
  for (const Likelihood& seen : conditions_.likelihoods) seeds.push_back(seen.variable);
  // The pieces of the moral graph, once the known variables are taken out.
  const Components components = anterior_components(graph, seeds, is_set);
  DisjointSets sets(graph.vertex_count() + components.size());
  for (std::size_t i = 0; i < components.size(); ++i) {
    for (const HyperedgeId edge : components.hyperedges[i]) {
      for (const VertexId v : graph.scope(edge)) {
        if (!is_known[v]) sets.join(v, graph.vertex_count() + i);
      }
    }
  }
  std::vector<std::size_t> numbers(graph.vertex_count());
  for (std::size_t v = 0; v < numbers.size(); ++v) numbers[v] = sets.first(v);
  return numbers;
}

}  // namespace hyperdo
