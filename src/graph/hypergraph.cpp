#include "hyperdo/graph/hypergraph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "graph/components.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

Lists<VertexId> checked_scopes(const Names& names, std::span<const Hyperedge> hyperedges) {
  Lists<VertexId> scopes;
  std::vector<VertexId> scope;
  std::vector<std::size_t> last_seen(names.size(), 0);
  for (const Hyperedge& edge : hyperedges) {
    const std::size_t number = scopes.size() + 1;
    scope = edge.tail;
    scope.insert(scope.end(), edge.head.begin(), edge.head.end());
    if (std::ranges::any_of(scope, [&](VertexId vertex) { return vertex >= names.size(); })) {
      throw InputError(fmt::format("hyperedge {} has a vertex id past the {} that are declared",
                                   number, names.size()));
    }
    if (edge.head.empty()) {
      throw InputError(fmt::format("hyperedge {} ({}) has an empty head; give it one or remove it",
                                   number, describe(names, edge)));
    }
    for (const VertexId vertex : scope) {
      if (std::exchange(last_seen[vertex], number) == number) {
        throw InputError(fmt::format("hyperedge {} ({}) lists '{}' twice; list it once", number,
                                     describe(names, edge), names[vertex]));
      }
    }
    scopes.push_back(scope);
  }
  return scopes;
}

}  // namespace

Hypergraph::Hypergraph(Names vertices, std::span<const Hyperedge> hyperedges)
    : names_(std::make_shared<const Names>(std::move(vertices))),
      scopes_(checked_scopes(*names_, hyperedges)) {
  tail_sizes_.reserve(hyperedges.size());
  for (const Hyperedge& edge : hyperedges) tail_sizes_.push_back(edge.tail.size());
  const auto by_vertex = [&](auto part) {
    return Lists<HyperedgeId>::grouped(vertex_count(), [&](auto add) {
      for (HyperedgeId edge; edge < hyperedge_count(); ++edge) {
        for (const VertexId vertex : (this->*part)(edge)) add(vertex, edge);
      }
    });
  };
  incoming_ = by_vertex(&Hypergraph::head);
  outgoing_ = by_vertex(&Hypergraph::tail);

  component_of_ = ordered_components(*this);
  const std::size_t count = component_of_.empty() ? 0 : std::ranges::max(component_of_) + 1;
  members_ = Lists<VertexId>::grouped(count, [&](auto add) {
    for (VertexId vertex; vertex < vertex_count(); ++vertex) add(component_of(vertex), vertex);
  });
  component_edges_ = Lists<HyperedgeId>::grouped(count, [&](auto add) {
    for (HyperedgeId edge; edge < hyperedge_count(); ++edge) add(component_of(head(edge)[0]), edge);
  });
}

VertexId Hypergraph::id(std::string_view name) const {
  if (const auto position = names_->find(name)) return VertexId(*position);
  throw InputError(fmt::format("there is no variable '{}' among {}{}", name, listed(names_->all()),
                               suggestion(name, names_->all())));
}

Hyperedge Hypergraph::hyperedge(HyperedgeId edge) const {
  return {{tail(edge).begin(), tail(edge).end()}, {head(edge).begin(), head(edge).end()}};
}

std::vector<VertexId> Hypergraph::parents(ComponentId component) const {
  std::vector<VertexId> found;
  for (const HyperedgeId edge : hyperedges(component)) {
    found.insert(found.end(), tail(edge).begin(), tail(edge).end());
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::string listed(const Names& names, std::span<const VertexId> vertices) {
  std::vector<std::string> chosen;
  chosen.reserve(vertices.size());
  for (const VertexId vertex : vertices) chosen.push_back(names[vertex]);
  return listed(chosen);
}

std::string describe(const Names& names, const Hyperedge& hyperedge) {
  return fmt::format("{}{}=>{}{}", listed(names, hyperedge.tail), hyperedge.tail.empty() ? "" : " ",
                     hyperedge.head.empty() ? "" : " ", listed(names, hyperedge.head));
}

}  // namespace hyperdo
