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

  /// The pieces of `families`, for plans that take them apart.
  const Components& components() const { return components_; }
  /// Of the component's parents, those with axes. Some may repeat.
  std::vector<std::uint32_t> free_parents(std::uint32_t component) const;
  /// Appends factors whose product is the component's distribution given its parents.
  void add_conditional(std::uint32_t component, bool bears_evidence, std::vector<Factor>& factors);
  /// The component's potentials, with axes for its members even if they are observed.
  std::vector<Factor> unsliced_potentials(std::uint32_t component);
  TensorId likelihood(std::uint32_t weighted);
  /// One in that state, and zero in the variable's others.
  TensorId indicator(const Setting& setting);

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
  std::vector<TensorId> normaliser(std::uint32_t component);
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
