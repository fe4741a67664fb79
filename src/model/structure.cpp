#include "hyperdo/model/structure.hpp"

#include <utility>

namespace hyperdo {

Structure structure_of(const Model& model) {
  Statements said{model.graph().names()};
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    said.hyperedges.push_back(model.graph().hyperedge(edge));
  }
  for (const VertexId variable : all_variables(model)) {
    said.states.emplace_back(model.states(variable).begin(), model.states(variable).end());
  }
  return Structure(std::move(said));
}

}  // namespace hyperdo
