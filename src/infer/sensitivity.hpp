#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "infer/request.hpp"
#include "table/wide.hpp"

namespace hyperdo {

/// How a query depends on one variable, for one setting of its component's free parents. Each list
/// has an entry for each of the variable's states.
struct Sensitivity {
  VertexId variable;
  /// Whether it is the only member of its component.
  bool is_alone = false;
  /// Proportional to its distribution given those parents, whatever the evidence.
  std::vector<Wide> conditional = {};
  /// The probability of the parents, the state and the evidence; empty if there is no evidence. If
  /// the variable is alone, its own `conditional` is left out of the product.
  std::vector<Wide> weight = {};
  /// The same, with each term times the number of events that occur in it.
  std::vector<Wide> score = {};
};

using SensitivityReader = std::function<void(const Sensitivity&)>;

/// Calls `read` for each setting of the parents of each variable that is `wanted` and anterior to
/// the events or the evidence. Wanted variables have several states, and are neither observed nor
/// intervened on. Shifts and a policy must be built into the model. Throws LimitError if the plan
/// does not fit.
void read_sensitivities(const Model& model, std::span<const Setting> events,
                        const std::vector<bool>& wanted, Request request,
                        const QueryOptions& options, const SensitivityReader& read);

/// The same with only `conditional` filled in, for each of `variables`.
void read_conditionals(const Model& model, std::span<const VertexId> variables,
                       const std::vector<Setting>& intervention, const QueryOptions& options,
                       const SensitivityReader& read);

}  // namespace hyperdo
