#include "hyperdo/model/structure.hpp"

#include <utility>

#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {

Structure structure_of(const Model& model) {
  Statements said{model.graph().names()};
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    said.hyperedges.push_back(model.graph().hyperedge(edge));
  }
  for (const VertexId variable : all_variables(model)) {
    said.states.emplace_back(model.states(variable).begin(), model.states(variable).end());
  }
  if (model.fit_record() != nullptr) said.hidden = model.fit_record()->hidden;
  return Structure(std::move(said));
}

}  // namespace hyperdo
