#include "graph/components.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Names each vertex's component by its first member.
std::vector<VertexId> first_members(const Hypergraph& graph) {
  DisjointSets sets(graph.vertex_count());
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    for (const VertexId vertex : graph.head(edge)) sets.join(graph.head(edge).front(), vertex);
  }
  std::vector<VertexId> leader(graph.vertex_count());
  for (std::size_t i = 0; i < leader.size(); ++i) leader[i] = VertexId(sets.first(i));
  return leader;
}

/// The shortest cycle that starts with the arrow `from -> to`, as "from -> to -- ... -> from".
std::string cycle_through(const Hypergraph& graph, VertexId from, VertexId to) {
  struct Link {
    VertexId next;
    bool is_arrow;
  };
  std::vector<std::optional<Link>> onward(graph.vertex_count());
  std::vector<bool> crossed(graph.hyperedge_count());
  std::vector<VertexId> queue{from};
  for (std::size_t i = 0; !onward[to]; ++i) {
    const VertexId vertex = queue[i];
    for (const HyperedgeId edge : graph.incoming(vertex)) {
      if (crossed[edge]) continue;
      crossed[edge] = true;
      const auto scope = graph.scope(edge);
      for (std::size_t k = 0; k < scope.size(); ++k) {
        if (onward[scope[k]] || scope[k] == from) continue;
        onward[scope[k]] = Link{vertex, k < graph.tail(edge).size()};
        queue.push_back(scope[k]);
      }
    }
  }
  std::string text = graph.name(from) + " -> " + graph.name(to);
  for (VertexId vertex = to; vertex != from; vertex = onward[vertex]->next) {
    text += (onward[vertex]->is_arrow ? " -> " : " -- ") + graph.name(onward[vertex]->next);
  }
  return text;
}

}  // namespace

std::vector<ComponentId> ordered_components(const Hypergraph& graph) {
  const std::vector<VertexId> leader = first_members(graph);
  struct Arrow {
    VertexId from;
    VertexId to;
  };
  const auto arrows_into = Lists<Arrow>::grouped(leader.size(), [&](auto add) {
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      const VertexId child = graph.head(edge).front();
      for (const VertexId parent : graph.tail(edge)) add(leader[child], Arrow{parent, child});
    }
  });

  // A depth-first search towards the parents numbers each component as it leaves it.
  enum class Visit : std::uint8_t { kNew, kOpen, kDone };
  std::vector<Visit> visit(leader.size(), Visit::kNew);
  std::vector<ComponentId> component(leader.size());
  std::vector<std::pair<VertexId, std::size_t>> stack;
  ComponentId next;
  const auto open = [&](VertexId vertex) {
    if (visit[leader[vertex]] != Visit::kNew) return;
    visit[leader[vertex]] = Visit::kOpen;
    stack.emplace_back(leader[vertex], 0);
  };
  for (VertexId start; start < leader.size(); ++start) {
    for (open(start); !stack.empty();) {
      auto& [current, followed] = stack.back();
      if (followed == arrows_into[current].size()) {
        visit[current] = Visit::kDone;
        component[current] = next;
        ++next;
        stack.pop_back();
        continue;
      }
      const Arrow arrow = arrows_into[current][followed++];
      if (visit[leader[arrow.from]] == Visit::kOpen) {
        throw InputError(fmt::format(
            "the structure has a partially directed cycle: {}. Remove one of its arrows or, for "
            "mutual influence, make them all lines, as in 'a -- b', or put their ends in one head",
            cycle_through(graph, arrow.from, arrow.to)));
      }
      open(arrow.from);
    }
    component[start] = component[leader[start]];
  }
  return component;
}

}  // namespace hyperdo
