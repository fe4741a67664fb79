#include <fmt/core.h>

#include <optional>
#include <utility>

#include "graph/hidden_dag.hpp"
#include "graph/statements.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/identification.hpp"

namespace hyperdo {
namespace {

/// The arrows and confounded pairs among `kept` that pass through `hidden` alone. Vertex i of the
/// result is `kept[i]`.
Statements projected(const Structure& whole, const sets::Set& kept, const sets::Set& hidden) {
  const HiddenDag dag(whole.outline(), hidden, {}, false);
  Statements said;
  std::vector<std::optional<VertexId>> ids(dag.size());
  for (const VertexId vertex : kept) {
    ids[vertex] = add_vertex(said, whole.names()[vertex]);
    said.states.back() = whole.statements().states[vertex];
  }
  for (const VertexId vertex : kept) {
    std::vector<VertexId> causes = dag.reached({vertex}, [&](VertexId at, const auto& add) {
      if (at != vertex && !dag.is_hidden(at)) return;
      for (const VertexId parent : dag.parents(at)) add(parent);
    });
    for (const VertexId cause : causes) {
      if (cause != vertex && ids[cause]) said.arrows.push_back({*ids[cause], *ids[vertex]});
    }
    std::erase_if(causes, [&](VertexId cause) { return !dag.is_hidden(cause); });
    const std::vector<VertexId> effects = dag.reached(causes, [&](VertexId at, const auto& add) {
      if (!dag.is_hidden(at)) return;
      for (const VertexId child : dag.children(at)) add(child);
    });
    for (const VertexId other : effects) {
      if (other > vertex && ids[other]) said.confounded.push_back({*ids[vertex], *ids[other]});
    }
    check_edge_count(static_cast<double>(said.arrows.size() + said.confounded.size()),
                     "the latent projection");
  }
  return said;
}

}  // namespace

Structure latent_projection(const Structure& structure) {
  const Structure whole = with_hidden_causes(structure);
  const sets::Set& hidden = whole.statements().hidden;
  sets::Set observed;
  for (VertexId vertex; vertex < whole.names().size(); ++vertex) {
    if (!sets::has(hidden, vertex)) observed.push_back(vertex);
  }
  Statements said = projected(whole, observed, hidden);
  const auto id = [&](VertexId vertex) {
    if (const auto found = said.vertices.find(whole.names()[vertex])) return VertexId(*found);
    throw NoAnswerError(fmt::format(
        "the hidden vertex '{}' has a line, which a latent projection cannot express; replace its "
        "lines with arrows",
        whole.names()[vertex]));
  };
  const Structure graph = shadow(whole);
  for (const auto& [first, second] : graph.statements().lines) {
    said.lines.push_back({id(first), id(second)});
  }
  return Structure(std::move(said));
}

Structure hedge_graph(const Structure& structure, const Hedge& hedge) {
  return Structure(projected(structure, hedge.vertices, hedge.hidden_causes));
}

}  // namespace hyperdo
