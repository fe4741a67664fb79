#include "graph/complexes.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace hyperdo {
namespace {

/// An arrow a -> v is in a complex if lines lead from v, past no other child of a, to a vertex with
/// a parent apart from a. The searches from one parent share what they find.
class ComplexArrowSearch {
 public:
  explicit ComplexArrowSearch(const MixedGraph& graph)
      : graph_(graph),
        parents_(graph.ends(EdgeMark::kIn)),
        neighbours_(graph.ends(EdgeMark::kUndirected)),
        states_(graph.vertex_count()) {}

  void flag_arrows_from(VertexId parent, std::vector<bool>& flags) {
    reached_.assign(1, parent);
    for (const HalfEdge& link : graph_.links(parent)) reached_.push_back(link.other);
    for (const VertexId vertex : reached_) states_[vertex] = State::kAdjacent;
    for (const HalfEdge& link : graph_.links(parent)) {
      if (graph_.mark(link) != EdgeMark::kOut) continue;
      const std::size_t first = reached_.size();
      flags[link.edge] = search(link.other);
      if (!flags[link.edge]) continue;
      // Only the last of the child's branches led anywhere.
      for (std::size_t i = std::max(first, branch_); i < reached_.size(); ++i) {
        states_[reached_[i]] = State::kLeadsThere;
      }
    }
    for (const VertexId vertex : reached_) states_[vertex] = State::kNew;
  }

 private:
  enum class State : std::uint8_t { kNew, kAdjacent, kSearched, kLeadsThere };

  bool has_parent_apart(VertexId vertex) const {
    return std::ranges::any_of(parents_[vertex],
                               [&](VertexId p) { return states_[p] != State::kAdjacent; });
  }

  bool reach(VertexId vertex) {
    if (states_[vertex] != State::kNew) return states_[vertex] == State::kLeadsThere;
    states_[vertex] = State::kSearched;
    reached_.push_back(vertex);
    return has_parent_apart(vertex);
  }

  bool search(VertexId child) {
    if (has_parent_apart(child)) return true;
    const auto found = [&](VertexId vertex) { return reach(vertex); };
    for (const VertexId start : neighbours_[child]) {
      branch_ = reached_.size();
      if (reach(start)) return true;
      for (std::size_t i = branch_; i < reached_.size(); ++i) {
        if (std::ranges::any_of(neighbours_[reached_[i]], found)) return true;
      }
    }
    return false;
  }

  const MixedGraph& graph_;
  Lists<VertexId> parents_;
  Lists<VertexId> neighbours_;
  std::vector<State> states_;
  std::vector<VertexId> reached_;
  std::size_t branch_ = 0;  // Where the latest branch starts in `reached_`.
};

/// Grows paths without chords. It takes a line only along a route to some complex, so the time
/// from one complex to the next is polynomial.
class ComplexPaths {
 public:
  ComplexPaths(const MixedGraph& graph, bool follows_lines)
      : graph_(graph),
        follows_lines_(follows_lines),
        touches_(graph.vertex_count()),
        came_from_(graph.vertex_count()) {}

  /// Turns to the complexes that start with `arrow` and end at `least_end` or a later vertex.
  void start(Edge arrow, VertexId least_end) {
    least_end_ = least_end;
    if (!path_.empty() && path_[0].vertex != arrow.first) pop();
    if (path_.empty()) push(arrow.first);
    push(arrow.second);
  }

  std::optional<Complex> next() {
    while (path_.size() > 1) {
      Stop& last = path_.back();
      const auto links = graph_.links(last.vertex);
      if (last.next_link == links.size()) {
        pop();
        continue;
      }
      const HalfEdge link = links[last.next_link++];
      if (touches_[link.other] != 1 || link.other == last.taken) continue;
      if (ends_complex(link)) {
        Complex complex;
        for (const Stop& stop : path_) complex.push_back(stop.vertex);
        complex.push_back(link.other);
        return complex;
      }
      if (!follows_lines_ || graph_.mark(link) != EdgeMark::kUndirected) continue;
      const std::vector<VertexId> route = shortest_route(link.other);
      for (std::size_t i = route.size(); i-- > 0;) {
        push(route[i]);
        if (i > 0) path_.back().taken = route[i - 1];
      }
    }
    return std::nullopt;
  }

 private:
  struct Stop {
    VertexId vertex;
    std::size_t next_link = 0;
    /// The neighbour that was followed out of turn, as part of a route.
    std::optional<VertexId> taken = {};
  };

  bool ends_complex(const HalfEdge& link) const {
    return graph_.mark(link) == EdgeMark::kIn && link.other >= least_end_;
  }

  void touch(VertexId vertex, int change) {
    touches_[vertex] += change;
    for (const HalfEdge& link : graph_.links(vertex)) touches_[link.other] += change;
  }
  void push(VertexId vertex) {
    path_.push_back({vertex});
    touch(vertex, 1);
  }
  void pop() {
    touch(path_.back().vertex, -1);
    path_.pop_back();
  }

  /// The lines from `start` to the nearest end of a complex, backwards. Empty if there is none.
  std::vector<VertexId> shortest_route(VertexId start) {
    std::vector<VertexId> queue{start};
    std::vector<VertexId> route;
    for (std::size_t i = 0; i < queue.size() && route.empty(); ++i) {
      for (const HalfEdge& link : graph_.links(queue[i])) {
        if (touches_[link.other] != 0) continue;
        if (ends_complex(link)) route.assign(1, queue[i]);
        if (graph_.mark(link) != EdgeMark::kUndirected || came_from_[link.other]) continue;
        came_from_[link.other] = queue[i];
        queue.push_back(link.other);
      }
    }
    while (!route.empty() && route.back() != start) route.push_back(*came_from_[route.back()]);
    for (const VertexId vertex : queue) came_from_[vertex].reset();
    return route;
  }

  const MixedGraph& graph_;
  bool follows_lines_;
  VertexId least_end_;
  std::vector<Stop> path_;
  std::vector<int> touches_;  // How many of the path's vertices each vertex is, or is adjacent to.
  std::vector<std::optional<VertexId>> came_from_;
};

Complexes list_complexes(const Structure& structure, bool follows_lines, std::size_t most,
                         const Progress& progress) {
  const MixedGraph graph = observed_shadow(structure);
  const std::vector<bool> is_in_complex = complex_arrows(graph, progress);
  Reporter reporter(progress, "listing complexes");
  ComplexPaths paths(graph, follows_lines);
  Complexes found;
  std::size_t length = 0;
  for (VertexId parent; parent < graph.vertex_count(); ++parent) {
    const double done = static_cast<double>(parent) / static_cast<double>(graph.vertex_count());
    for (const HalfEdge& link : graph.links(parent)) {
      if (graph.mark(link) != EdgeMark::kOut || !is_in_complex[link.edge]) continue;
      paths.start({parent, link.other}, parent);
      reporter.report(done);
      while (auto complex = paths.next()) {
        found.is_complete = found.paths.size() < most && length < kMostComplexVertices;
        if (!found.is_complete) return found;
        length += complex->size();
        found.paths.push_back(std::move(*complex));
        reporter.report(done);
      }
    }
  }
  return found;
}

}  // namespace

std::vector<bool> complex_arrows(const MixedGraph& graph, const Progress& progress) {
  Reporter reporter(progress, "finding complexes");
  ComplexArrowSearch search(graph);
  std::vector<bool> flags(graph.edge_count());
  for (VertexId parent; parent < graph.vertex_count(); ++parent) {
    search.flag_arrows_from(parent, flags);
    if (parent % 16 != 0) continue;
    reporter.report(static_cast<double>(parent) / static_cast<double>(graph.vertex_count()));
  }
  return flags;
}

Complex complex_from(const MixedGraph& graph, Edge arrow) {
  for (const bool follows_lines : {false, true}) {
    ComplexPaths paths(graph, follows_lines);
    paths.start(arrow, VertexId(0));
    if (auto complex = paths.next()) return std::move(*complex);
  }
  return {};
}

Complexes minimal_complexes(const Structure& structure, std::size_t most,
                            const Progress& progress) {
  return list_complexes(structure, true, most, progress);
}

Complexes immoralities(const Structure& structure, std::size_t most, const Progress& progress) {
  return list_complexes(structure, false, most, progress);
}

}  // namespace hyperdo
