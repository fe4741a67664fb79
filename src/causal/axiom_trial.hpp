#pragma once

#include <optional>
#include <vector>

#include "causal/dependence.hpp"
#include "hyperdo/causal/axioms.hpp"

namespace hyperdo {

/// A structure and a distribution, matched by name, for the two ways of checking the axioms.
struct AxiomTrial {
  /// The product of these observed vertices' numbers of states.
  double joint_states(VertexSpan vertices) const;
  JointTable margin(VertexSpan vertices) const;
  bool is_dependent(const MeasuredStatement& measured) const {
    return measured.dependence > options.tolerance;
  }
  const Hypergraph& graph() const { return shadow.outline(); }

  /// The shadow of the structure with its hidden causes. Each hyperedge of `graph()` is one edge.
  Structure shadow;
  const Engine& engine;
  const CheckOptions& options;
  /// By vertex, the model's variable; nothing if the vertex is hidden.
  std::vector<std::optional<VertexId>> variable_of = {};
  std::vector<VertexId> observed = {};
};

/// The ends of a hyperedge of `AxiomTrial::graph`.
inline Edge ends_of(const Hypergraph& graph, HyperedgeId edge) {
  return {graph.scope(edge)[0], graph.scope(edge)[1]};
}

inline bool separated(const Hypergraph& graph, const Independence& statement) {
  return separated(graph, statement.first, statement.second, statement.given);
}

/// Tries every statement about two observed vertices given a set of the others. In any
/// distribution and any graph, those decide all statements about sets.
void check_exhaustively(const AxiomTrial& trial, AxiomReport& report);

/// Tries the statements that are likeliest to fail, each by one query to the engine.
void check_selectively(const AxiomTrial& trial, AxiomReport& report);

}  // namespace hyperdo
