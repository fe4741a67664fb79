#include "graph/route_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

constexpr unsigned kEnds = RouteSearch::kSource | RouteSearch::kTarget;
constexpr unsigned kInStatement = kEnds | RouteSearch::kGiven;

[[noreturn]] void refuse_roles(const std::string& name, RouteSearch::Role role) {
  if (role == RouteSearch::kForbidden) {
    throw InputError(fmt::format(
        "'{}' is required in the separator, but is forbidden or hidden; drop one demand", name));
  }
  throw InputError(fmt::format(
      "'{}' is {}; the sets must have no vertex in common", name,
      role == RouteSearch::kGiven ? "on one side and also conditioned on" : "on both sides"));
}

}  // namespace

RouteSearch::Memory& RouteSearch::thread_memory() {
  thread_local Memory memory;
  return memory;
}

RouteSearch::RouteSearch(const Hypergraph& graph) : graph_(graph), memory_(thread_memory()) {
  memory_.vertices.reset(graph.vertex_count());
  memory_.hyperedges.reset(graph.hyperedge_count());
  memory_.components.reset(graph.component_count());
  memory_.visits.clear();
}

void RouteSearch::assign(Role role, VertexSpan vertices) {
  const unsigned contrary = role == kForbidden ? unsigned{kGiven} : kInStatement & ~unsigned{role};
  for (const VertexId vertex : vertices) {
    if (vertex >= graph_.vertex_count()) {
      throw InputError(fmt::format("there is no vertex number {}; the structure has {} vertices",
                                   std::size_t{vertex}, graph_.vertex_count()));
    }
    if (has(vertex, contrary)) refuse_roles(graph_.name(vertex), role);
    memory_.vertices.set(vertex, role);
    if (role == kSource) {
      const auto position = static_cast<std::uint32_t>(memory_.visits.size());
      arrive({&vertex, 1}, position, kFree, Link::kLine);
    }
  }
}

void RouteSearch::confine() {
  is_confined_ = true;
  const auto for_each_seed = [&](auto use) {
    for (const std::uint32_t index : memory_.vertices.flagged()) {
      if (has(VertexId(index), kInStatement)) use(graph_.component_of(VertexId(index)));
    }
  };
  for_each_seed([&](ComponentId component) { last_ = std::max<std::size_t>(last_, component); });
  for (std::vector<ComponentId>& band : memory_.bands) band.clear();
  for_each_seed([&](ComponentId component) { add_anterior(component); });
}

std::size_t RouteSearch::band_of(std::size_t component) const {
  return std::bit_width(last_ - component);
}

inline void RouteSearch::add_anterior(ComponentId component) {
  if (memory_.components.set(component, 1)) memory_.bands[band_of(component)].push_back(component);
}

void RouteSearch::settle_bands(std::size_t last_band) {
  for (; settled_bands_ <= last_band; ++settled_bands_) {
    const std::vector<ComponentId>& band = memory_.bands[settled_bands_];
    std::size_t next = 0;
    while (next < band.size()) {
      for (const HyperedgeId edge : graph_.hyperedges(band[next++])) {
        for (const VertexId parent : graph_.tail(edge)) add_anterior(graph_.component_of(parent));
      }
    }
  }
}

inline bool RouteSearch::is_anterior(ComponentId component) {
  if (memory_.components.has(component, 1)) return true;
  if (component > last_ || band_of(component) < settled_bands_) return false;
  settle_bands(band_of(component));
  return memory_.components.has(component, 1);
}

std::vector<VertexId> RouteSearch::unassigned() {
  settle_bands(band_of(0));
  std::vector<VertexId> vertices;
  for (const std::uint32_t component : memory_.components.flagged()) {
    for (const VertexId vertex : graph_.members(ComponentId(component))) {
      if (!has(vertex, kInStatement | kForbidden)) vertices.push_back(vertex);
    }
  }
  return vertices;
}

bool RouteSearch::run() {
  for (std::uint32_t next = 0; next < memory_.visits.size() && !is_connected_; ++next) expand(next);
  return is_connected_;
}

std::vector<VertexId> RouteSearch::met() const {
  std::vector<VertexId> vertices;
  for (const std::uint32_t index : memory_.vertices.flagged()) {
    if (has(VertexId(index), kMet)) vertices.emplace_back(index);
  }
  return vertices;
}

void RouteSearch::expand(std::uint32_t position) {
  const VertexId vertex = memory_.visits[position].vertex;
  const State state = memory_.visits[position].state;
  for (const HyperedgeId edge : graph_.incoming(vertex)) {
    if (!memory_.hyperedges.set(edge, state)) continue;
    if (graph_.head(edge).size() > 1) arrive(graph_.head(edge), position, state, Link::kLine);
    if (state != kEntered) arrive(graph_.tail(edge), position, kFree, Link::kBackward);
  }
  if (state == kOpened) return;
  for (const HyperedgeId edge : graph_.outgoing(vertex)) {
    const VertexSpan head = graph_.head(edge);
    if (is_confined_ && !is_anterior(graph_.component_of(head[0]))) continue;
    if (memory_.hyperedges.set(edge, kEntered)) arrive(head, position, kEntered, Link::kForward);
  }
}

void RouteSearch::arrive(VertexSpan vertices, std::uint32_t previous, State state, Link link) {
  for (const VertexId vertex : vertices) {
    if (is_connected_) return;
    State after = state;
    if (state != kOpened && has(vertex, kGiven)) {
      memory_.vertices.set(vertex, kMet);
      if (state == kFree) continue;
      after = kOpened;
    }
    if (!memory_.vertices.set(vertex, after)) continue;
    memory_.visits.push_back({vertex, previous, after, link});
    is_connected_ = after != kOpened && has(vertex, kTarget);
  }
}

}  // namespace hyperdo
