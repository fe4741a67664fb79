#include "view/scene.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "hyperdo/graph/redirection.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

/// Whether the pairs are distinct and form no triangle, so that they are their graph's cliques.
bool are_own_cliques(const Hypergraph& graph, std::span<const HyperedgeId> pairs) {
  std::set<std::pair<std::size_t, std::size_t>> joined_ends;
  for (const HyperedgeId pair : pairs) {
    const auto ends = graph.head(pair);
    if (!joined_ends.emplace(ends[0], ends[1]).second) return false;
    joined_ends.emplace(ends[1], ends[0]);
  }
  const auto degree = [&](VertexId vertex) { return graph.incoming(vertex).size(); };
  for (const HyperedgeId pair : pairs) {
    const auto ends = graph.head(pair);
    const auto [quiet, busy] = std::ranges::minmax(ends[0], ends[1], {}, degree);
    for (const HyperedgeId other : graph.incoming(quiet)) {
      for (const VertexId third : graph.head(other)) {
        if (third != quiet && joined_ends.contains({third, busy})) return false;
      }
    }
  }
  return true;
}

/// For each component, whether its shadow has the same hyperedges. Only the two common cases are
/// recognised: a vertex with one table, and a pairwise Markov network without triangles.
std::vector<bool> plain_components(const Hypergraph& outline) {
  std::vector<bool> is_plain;
  for (ComponentId component; component < outline.component_count(); ++component) {
    std::vector<HyperedgeId> edges;
    for (const HyperedgeId edge : outline.hyperedges(component)) {
      if (outline.scope(edge).size() > 1) edges.push_back(edge);
    }
    const auto is_pair = [&](HyperedgeId edge) {
      return outline.tail(edge).empty() && outline.head(edge).size() == 2;
    };
    is_plain.push_back(outline.members(component).size() == 1
                           ? edges.size() == 1
                           : std::ranges::all_of(edges, is_pair) &&
                                 are_own_cliques(outline, edges));
  }
  return is_plain;
}

void add_links(Scene& scene, std::span<const Edge> edges, Stroke stroke) {
  for (const Edge& edge : edges) scene.links.push_back({edge, stroke});
}

void add_edges_as_given(Scene& scene, const Structure& structure) {
  const Statements& statements = structure.statements();
  add_links(scene, statements.arrows, Stroke::kArrow);
  add_links(scene, statements.lines, Stroke::kLine);
  const std::vector<bool> is_plain = plain_components(structure.outline());
  for (const Hyperedge& edge : statements.hyperedges) {
    if (!is_plain[structure.outline().component_of(edge.head[0])]) {
      scene.junctions.push_back(edge);
    } else if (edge.head.size() == 2) {
      scene.links.push_back({{edge.head[0], edge.head[1]}, Stroke::kLine});
    } else {
      for (const VertexId parent : edge.tail) {
        scene.links.push_back({{parent, edge.head[0]}, Stroke::kArrow});
      }
    }
  }
}

/// The layout puts a line's first end above or left of its second. Ordering the ends breadth first
/// from an end of each component keeps paths straight and rings round.
void order_lines(Scene& scene) {
  const auto neighbours = Lists<VertexId>::grouped(scene.boxes.size(), [&](auto add) {
    for (const auto& [ends, stroke, label] : scene.links) {
      if (stroke != Stroke::kLine) continue;
      add(ends.first, ends.second);
      add(ends.second, ends.first);
    }
  });
  std::vector<std::size_t> place(scene.boxes.size());
  for (const std::vector<VertexId>& group : scene.groups) {
    std::vector queue{
        std::ranges::min(group, {}, [&](VertexId v) { return neighbours[v].size(); })};
    place[queue[0]] = 1;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const VertexId next : neighbours[queue[i]]) {
        if (place[next] > 0) continue;
        queue.push_back(next);
        place[next] = queue.size();
      }
    }
  }
  for (auto& [ends, stroke, label] : scene.links) {
    if (stroke == Stroke::kLine && place[ends.second] < place[ends.first]) {
      std::swap(ends.first, ends.second);
    }
  }
}

}  // namespace

Scene scene_of(const Structure& structure, bool all_junctions) {
  Scene scene;
  for (const std::string& name : structure.names().all()) scene.boxes.push_back({name});
  for (const VertexId vertex : structure.statements().hidden) {
    scene.boxes[vertex].is_hidden = true;
    scene.boxes[vertex].notes = {"hidden"};
  }
  for (const NoisyVertex& noisy : structure.statements().noisy) {
    scene.boxes[noisy.effect].notes.emplace_back("noisy");
  }
  if (all_junctions) {
    const Hypergraph graph = structure.hypergraph();
    for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
      scene.junctions.push_back(graph.hyperedge(edge));
    }
  } else {
    add_edges_as_given(scene, structure);
  }
  std::erase_if(scene.junctions,
                [](const Hyperedge& edge) { return edge.tail.size() + edge.head.size() == 1; });
  add_links(scene, structure.statements().confounded, Stroke::kConfounded);

  const Hypergraph& outline = structure.outline();
  for (ComponentId component; component < outline.component_count(); ++component) {
    const auto members = outline.members(component);
    if (members.size() > 1) scene.groups.emplace_back(members.begin(), members.end());
  }
  order_lines(scene);
  return scene;
}

void mark_undecided(Scene& scene, std::span<const Edge> undecided) {
  if (undecided.empty()) return;
  std::set<std::pair<VertexId, VertexId>> pairs;
  for (const auto [first, second] : undecided) {
    pairs.insert(std::minmax(first, second));
    scene.boxes[first].is_undecided = scene.boxes[second].is_undecided = true;
  }
  for (auto& [ends, stroke, label] : scene.links) {
    if (pairs.contains(std::minmax(ends.first, ends.second))) stroke = Stroke::kUndecided;
  }
  scene.title.append(scene.title.empty() ? "" : ", ").append("dotted: undecided");
}

std::vector<bool> part_to_draw(const Structure& structure, const DrawOptions& options) {
  const Hypergraph& graph = structure.outline();
  std::vector<bool> kept = flags_of(graph, options.around);
  if (options.around.empty()) kept.flip();
  const auto& confounded = structure.statements().confounded;
  const auto partners = Lists<VertexId>::grouped(graph.vertex_count(), [&](auto add) {
    for (const auto& [first, second] : confounded) {
      add(first, second);
      add(second, first);
    }
  });

  std::vector<VertexId> frontier = options.around;
  const auto reach = [&](std::span<const VertexId> vertices) {
    for (const VertexId vertex : vertices) {
      if (!kept[vertex]) frontier.push_back(vertex);
      kept[vertex] = true;
    }
  };
  for (std::size_t step = 0; step < options.radius && !frontier.empty(); ++step) {
    for (const VertexId vertex : std::exchange(frontier, {})) {
      for (const HyperedgeId edge : graph.incoming(vertex)) reach(graph.scope(edge));
      for (const HyperedgeId edge : graph.outgoing(vertex)) reach(graph.head(edge));
      reach(partners[vertex]);
    }
  }
  return kept;
}

void crop(Scene& scene, const std::vector<bool>& kept) {
  const auto is_cut = [&](VertexId vertex) { return !kept[vertex]; };
  std::vector<std::size_t> lost(kept.size());
  std::erase_if(scene.links, [&](const Link& link) {
    const auto [first, second] = link.ends;
    if (kept[first] && kept[second]) return false;
    if (link.stroke != Stroke::kRemoved) ++lost[kept[first] ? first : second];
    return true;
  });
  for (auto& [tail, head] : scene.junctions) {
    if (std::erase_if(tail, is_cut) + std::erase_if(head, is_cut) == 0) continue;
    for (const VertexId vertex : tail) ++lost[vertex];
    for (const VertexId vertex : head) ++lost[vertex];
  }
  std::erase_if(scene.junctions, [](const Hyperedge& edge) {
    return edge.head.empty() || edge.tail.size() + edge.head.size() == 1;
  });
  for (auto& group : scene.groups) std::erase_if(group, is_cut);
  std::erase_if(scene.groups, [](const auto& group) { return group.empty(); });
  for (std::size_t i = 0; i < kept.size(); ++i) {
    scene.boxes[i].is_shown = kept[i];
    if (lost[i] > 0) scene.boxes[i].notes.push_back(counted(lost[i], "edge").insert(0, 1, '+'));
  }
}

}  // namespace hyperdo::view
