#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/graph/redirection.hpp"
#include "infer/families.hpp"
#include "infer/plan.hpp"

namespace hyperdo {

/// Turns the part of a model that a query depends on into a circuit's inputs: it redirects, drops
/// what is not anterior, slices out the fixed variables, and gives each component its normaliser.
class Factoring {
 public:
  Factoring(const Model& model, const QueryShape& shape, Circuit& circuit, Contractor& contractor);

  /// Equation 8, with the evidence, for each anterior component.
  Families families();
  /// The normaliser of the variable's component, as tensors over its free parents.
  std::vector<TensorId> normaliser_for(VertexId variable);

  /// The variable's position in the shape's `fixed`, or Target::kFree.
  std::uint32_t fixed_position(VertexId variable) const { return variables_[variable].fixed; }
  /// Whether tables have an axis for it.
  bool is_free(VertexId variable) const {
    return fixed_position(variable) == Target::kFree && model_.state_count(variable) > 1;
  }
  const Bindings& bindings() const { return bindings_; }
  Bindings take_bindings() { return std::move(bindings_); }

 private:
  static constexpr auto kNone = ContractionTree::kNone;

  struct VariableState {
    std::uint32_t fixed = Target::kFree;
    std::uint32_t component = kNone;
  };

  /// Variables of the component `unsliced` keep their axes even if they are observed.
  TensorId input(const double* table, std::span<const VertexId> scope, double density,
                 std::uint32_t unsliced = kNone, bool varies = false, bool is_batched = false);
  TensorId potential(HyperedgeId edge, std::uint32_t unsliced = kNone);
  TensorId uniform(VertexId variable);
  TensorId likelihood(std::uint32_t weighted);
  std::vector<std::uint32_t> free_parents(std::uint32_t component) const;
  std::vector<TensorId> normaliser(std::uint32_t component);
  void add_conditional(std::uint32_t component, bool bears_evidence, std::vector<Factor>& factors);
  std::vector<bool> components_bearing_evidence(const Lists<std::uint32_t>& parents) const;

  const Model& model_;
  const QueryShape& shape_;
  Circuit& circuit_;
  Contractor& contractor_;
  std::vector<VariableState> variables_;
  Components components_;
  Bindings bindings_;
};

}  // namespace hyperdo
