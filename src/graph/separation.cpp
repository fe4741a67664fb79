#include "hyperdo/graph/separation.hpp"

#include <algorithm>
#include <unordered_map>

#include "graph/route_search.hpp"

namespace hyperdo {
namespace {

using RouteVisit = RouteSearch::Visit;

RouteSearch confined_search(const Hypergraph& graph, VertexSpan first, VertexSpan second,
                            VertexSpan given) {
  RouteSearch search(graph);
  search.assign(RouteSearch::kSource, first);
  search.assign(RouteSearch::kTarget, second);
  search.assign(RouteSearch::kGiven, given);
  search.confine();
  return search;
}

std::vector<VertexId> as_increasing_set(std::vector<VertexId> vertices) {
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

/// The visits that lead to the last one, from its source.
std::vector<RouteVisit> walk_to_last(std::span<const RouteVisit> visits) {
  std::vector<RouteVisit> walk;
  for (std::size_t at = visits.size() - 1;; at = visits[at].previous) {
    walk.push_back(visits[at]);
    if (visits[at].previous == at) break;
  }
  std::ranges::reverse(walk);
  return walk;
}

/// `opener[i]` is what opens a collider or complex that starts at position i.
std::vector<Junction> junctions_on(std::span<const Link> links, VertexSpan opener) {
  std::vector<Junction> junctions;
  std::size_t first = 0;
  for (std::size_t last = 0; last < links.size(); ++last) {
    if (links[last] == Link::kLine) continue;
    if (first > 0) {
      Junction junction{Junction::Kind::kChain, first, last};
      if (links[first - 1] == Link::kBackward && links[last] == Link::kForward) {
        junction.kind = Junction::Kind::kFork;
      } else if (links[first - 1] != links[last]) {
        junction.kind = first == last ? Junction::Kind::kCollider : Junction::Kind::kComplex;
        junction.opened_by = opener[first];
      }
      junctions.push_back(junction);
    }
    first = last + 1;
  }
  return junctions;
}

/// Leaves out each detour that goes down to a given vertex and comes back, so that `a -> c -> z <-
/// c <- b` reads as the collider c, opened by z.
Route without_detours(std::span<const RouteVisit> walk) {
  std::unordered_map<std::size_t, std::size_t> last_position;
  std::vector<VertexId> next_opened(walk.size() + 1);
  for (std::size_t i = walk.size(); i-- > 0;) {
    last_position.try_emplace(walk[i].vertex, i);
    next_opened[i] = walk[i].state == RouteSearch::kOpened ? walk[i].vertex : next_opened[i + 1];
  }
  Route route;
  std::vector<VertexId> opener;
  for (std::size_t i = 0; i < walk.size(); ++i) {
    if (i > 0) route.links.push_back(walk[i].link);
    route.vertices.push_back(walk[i].vertex);
    opener.push_back(next_opened[i]);
    if (walk[i].state == RouteSearch::kEntered) i = last_position[walk[i].vertex];
  }
  route.junctions = junctions_on(route.links, opener);
  return route;
}

}  // namespace

bool separated(const Hypergraph& graph, VertexSpan first, VertexSpan second, VertexSpan given) {
  return !confined_search(graph, first, second, given).run();
}

std::vector<VertexId> connected_to(const Hypergraph& graph, VertexSpan sources, VertexSpan given) {
  RouteSearch search(graph);
  search.assign(RouteSearch::kSource, sources);
  search.assign(RouteSearch::kGiven, given);
  search.run();
  std::vector<VertexId> reached;
  for (const RouteVisit& visit : search.visits()) {
    if (visit.state == RouteSearch::kOpened || search.has(visit.vertex, RouteSearch::kSource)) {
      continue;
    }
    reached.push_back(visit.vertex);
  }
  return as_increasing_set(std::move(reached));
}

std::optional<Route> connecting_route(const Hypergraph& graph, VertexSpan first, VertexSpan second,
                                      VertexSpan given) {
  RouteSearch search = confined_search(graph, first, second, given);
  if (!search.run()) return std::nullopt;
  return without_detours(walk_to_last(search.visits()));
}

// If anything separates, all that is allowed in the anterior set does. Of that, the vertices that
// routes meet from one side still separate, and those of them met from the other side are needed.
std::optional<std::vector<VertexId>> minimal_separator(const Hypergraph& graph, VertexSpan first,
                                                       VertexSpan second, VertexSpan required,
                                                       VertexSpan forbidden) {
  RouteSearch outward = confined_search(graph, first, second, required);
  outward.assign(RouteSearch::kForbidden, forbidden);
  outward.assign(RouteSearch::kGiven, outward.unassigned());
  if (outward.run()) return std::nullopt;
  std::vector<VertexId> separator = outward.met();
  separator.insert(separator.end(), required.begin(), required.end());

  RouteSearch inward = confined_search(graph, second, first, separator);
  inward.run();
  separator = inward.met();
  separator.insert(separator.end(), required.begin(), required.end());
  return as_increasing_set(std::move(separator));
}

std::optional<std::vector<VertexId>> minimal_separator(const Structure& structure, VertexSpan first,
                                                       VertexSpan second, VertexSpan required,
                                                       VertexSpan forbidden) {
  const Structure whole = with_hidden_causes(structure);
  std::vector<VertexId> excluded = whole.statements().hidden;
  excluded.insert(excluded.end(), forbidden.begin(), forbidden.end());
  return minimal_separator(whole.outline(), first, second, required, excluded);
}

}  // namespace hyperdo
