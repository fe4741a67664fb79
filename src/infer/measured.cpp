#include "hyperdo/infer/measured.hpp"

#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "infer/gaussian_system.hpp"

namespace hyperdo {

std::vector<VertexId> default_targets(const Model& model, Question question) {
  std::vector<VertexId> targets = default_targets(model);
  if (question == Question::kMarginals || !model.has_measurements()) return targets;
  return question == Question::kJoint ? measurements_among(model, targets)
                                      : categories_among(model, targets);
}

bool has_mixture(const Model& model, std::span<const VertexId> targets) {
  return model.has_measurements() && !measurements_among(model, targets).empty();
}

void check_precisions(const Model& model, const Conditions& conditions) {
  constexpr double kMostOperations = 2e9;
  if (!model.has_measurements()) return;
  const QueryOptions options;
  FactorCache factors;
  GaussianSystem system(conditions.intervenes() ? intervened_model(model, conditions) : model,
                        measurements_among(model, all_variables(model)), {}, {}, factors,
                        options.memory_limit / 16);
  if (system.cost().operations > kMostOperations) return;
  if (system.cost().bytes <= options.memory_limit) system.factorise(options);
}

}  // namespace hyperdo
