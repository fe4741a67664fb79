#include "hyperdo/model/structure.hpp"

#include <utility>

#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/noisy.hpp"

namespace hyperdo {
namespace {

NoisyVertex noisy_vertex(const Model& model, HyperedgeId edge) {
  const VertexId effect = model.graph().head(edge)[0];
  NoisyVertex noisy{effect, {{effect, model.states(effect)[off_state(model, edge)]}}};
  for (const NoisyLink& link : links_of(model, edge)) {
    if (!link.is_off || !link.cause) continue;
    const auto [cause, state, value] = *link.cause;
    if (noisy.off.back().vertex != cause) noisy.off.push_back({cause, model.states(cause)[state]});
  }
  return noisy;
}

}  // namespace

Structure structure_of(const Model& model) {
  Statements said{model.graph().names()};
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    said.hyperedges.push_back(model.graph().hyperedge(edge));
    if (model.noisy(edge) != nullptr) said.noisy.push_back(noisy_vertex(model, edge));
  }
  for (const VertexId variable : all_variables(model)) {
    said.states.emplace_back(model.states(variable).begin(), model.states(variable).end());
  }
  if (model.fit_record() != nullptr) said.hidden = model.fit_record()->hidden;
  return Structure(std::move(said));
}

StructureOrPattern graph_of(const Model& model) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr || record->undecided.empty()) return structure_of(model);
  ClassMember member{structure_of(model), record->undecided};
  check_undecided(member);
  return member;
}

}  // namespace hyperdo
