#include "graph/orientation.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace hyperdo {
namespace {

/// Takes away, one at a time, vertices that can come last in an extension of what is left.
class SinkRemoval {
 public:
  explicit SinkRemoval(const MixedGraph& graph)
      : graph_(graph),
        degree_(graph.vertex_count()),
        children_(graph.vertex_count()),
        is_removed_(graph.vertex_count()) {
    for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
      degree_[vertex] = graph.links(vertex).size();
      for (const HalfEdge& link : graph.links(vertex)) {
        if (graph.mark(link) == EdgeMark::kOut) ++children_[vertex];
      }
      offer(vertex);
    }
  }

  std::vector<VertexId> run(const Progress& progress) {
    Reporter reporter(progress, "directing edges");
    std::vector<VertexId> removed;
    while (!candidates_.empty()) {
      const auto [degree, vertex] = candidates_.top();
      candidates_.pop();
      if (is_removed_[vertex] || degree != degree_[vertex]) continue;
      if (degree > 8) {
        reporter.report(static_cast<double>(removed.size()) / static_cast<double>(degree_.size()));
      }
      if (!adds_no_immorality(vertex)) continue;
      remove(vertex);
      removed.push_back(vertex);
    }
    return removed;
  }

  bool is_removed(VertexId vertex) const { return is_removed_[vertex]; }

 private:
  using Candidate = std::pair<std::size_t, VertexId>;

  void offer(VertexId vertex) {
    if (children_[vertex] == 0) candidates_.emplace(degree_[vertex], vertex);
  }

  bool adds_no_immorality(VertexId sink) {
    left_.clear();
    for (const HalfEdge& link : graph_.links(sink)) {
      if (!is_removed_[link.other]) left_.push_back(link.other);
    }
    return std::ranges::all_of(graph_.links(sink), [&](const HalfEdge& link) {
      return is_removed_[link.other] || graph_.mark(link) != EdgeMark::kUndirected ||
             graph_.adjacent_to_all(link.other, left_);
    });
  }

  void remove(VertexId sink) {
    is_removed_[sink] = true;
    for (const HalfEdge& link : graph_.links(sink)) {
      if (is_removed_[link.other]) continue;
      --degree_[link.other];
      if (graph_.mark(link) == EdgeMark::kIn) --children_[link.other];
      offer(link.other);
    }
  }

  const MixedGraph& graph_;
  std::vector<std::size_t> degree_;
  std::vector<std::size_t> children_;
  std::vector<bool> is_removed_;
  std::vector<VertexId> left_;
  // Least degree first, so that a hub is not tested again for each leaf that it loses.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates_;
};

/// Applies Meek's rules to the edges into one vertex at a time, in the order of an extension. A
/// rule reads only arrows into that vertex and earlier ones, so one pass is enough. The extension
/// also makes each earlier neighbour of the vertex adjacent to all its parents.
class MeekRules {
 public:
  explicit MeekRules(MixedGraph& graph)
      : graph_(graph), parents_(graph.vertex_count()), is_done_(graph.vertex_count()) {}

  /// Returns whether there was any edge to decide.
  bool settle(VertexId vertex) {
    is_done_[vertex] = true;
    std::vector<VertexId>& parents = parents_[vertex];
    open_.clear();
    for (const HalfEdge& link : graph_.links(vertex)) {
      const EdgeMark mark = graph_.mark(link);
      if (mark == EdgeMark::kIn) parents.push_back(link.other);
      if (mark == EdgeMark::kUndirected && is_done_[link.other]) open_.push_back(link);
    }
    if (open_.empty()) return false;

    std::vector<VertexId> unmarried;
    for (const VertexId parent : parents) {
      if (!graph_.adjacent_to_all(parent, parents)) unmarried.push_back(parent);
    }
    direct_if(vertex, [&](VertexId from) { return rule1(from, vertex) || rule3(from, unmarried); });
    for (std::size_t i = 0; i < parents.size() && !open_.empty(); ++i) {
      const VertexId parent = parents[i];
      direct_if(vertex,
                [&](VertexId from) { return rule2(from, parent) || rule4(from, parent, vertex); });
    }
    return true;
  }

 private:
  template <class Rule>
  void direct_if(VertexId vertex, Rule applies) {
    std::erase_if(open_, [&](const HalfEdge& link) {
      if (!applies(link.other)) return false;
      graph_.direct(link.edge, link.other);
      parents_[vertex].push_back(link.other);
      return true;
    });
  }

  /// p -> from - to, with p and `to` apart.
  bool rule1(VertexId from, VertexId to) const {
    return std::ranges::any_of(parents_[from], [&](VertexId p) { return !graph_.adjacent(to, p); });
  }

  /// from -> parent -> to.
  bool rule2(VertexId from, VertexId parent) const {
    return graph_.mark(parent, from) == EdgeMark::kIn;
  }

  /// An immorality at `to`, which to -> from would repeat at `from`.
  bool rule3(VertexId from, std::span<const VertexId> unmarried) const {
    return std::ranges::any_of(unmarried,
                               [&](VertexId p) { return graph_.mark(from, p) != EdgeMark::kIn; });
  }

  /// k -> parent -> to, with k adjacent to `from` and apart from `to`.
  bool rule4(VertexId from, VertexId parent, VertexId to) const {
    const auto fits = [&](VertexId k) {
      return graph_.mark(parent, k) == EdgeMark::kIn && graph_.adjacent(from, k) &&
             !graph_.adjacent(to, k);
    };
    return parents_[parent].size() < graph_.links(from).size()
               ? std::ranges::any_of(parents_[parent], fits)
               : std::ranges::any_of(graph_.links(from), fits, &HalfEdge::other);
  }

  MixedGraph& graph_;
  std::vector<std::vector<VertexId>> parents_;
  std::vector<bool> is_done_;
  std::vector<HalfEdge> open_;
};

}  // namespace

std::optional<std::vector<VertexId>> extension_order(const MixedGraph& graph,
                                                     const Progress& progress,
                                                     std::vector<VertexId>* stuck) {
  SinkRemoval removal(graph);
  std::vector<VertexId> order = removal.run(progress);
  if (order.size() == graph.vertex_count()) {
    std::ranges::reverse(order);
    return order;
  }
  for (VertexId vertex; stuck != nullptr && vertex < graph.vertex_count(); ++vertex) {
    if (!removal.is_removed(vertex)) stuck->push_back(vertex);
  }
  return std::nullopt;
}

void direct_along(MixedGraph& graph, std::span<const VertexId> order) {
  for (const VertexId vertex : order) {
    for (const HalfEdge& link : graph.links(vertex)) {
      if (!graph.is_directed(link.edge)) graph.direct(link.edge, vertex);
    }
  }
}

void close_under_meek_rules(MixedGraph& graph, std::span<const VertexId> order,
                            const Progress& progress) {
  Reporter reporter(progress, "applying Meek's rules");
  MeekRules rules(graph);
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (rules.settle(order[i]) && graph.links(order[i]).size() > 8) {
      reporter.report(static_cast<double>(i) / static_cast<double>(order.size()));
    }
  }
}

Extensions::Extensions(MixedGraph pattern, const Progress& progress)
    : dag_(std::move(pattern)), order_(extension_order(dag_, progress)) {
  for (std::size_t edge = 0; edge < dag_.edge_count(); ++edge) {
    if (!dag_.is_directed(edge)) choices_.push_back(edge);
  }
  if (order_) direct_along(dag_, *order_);
}

bool Extensions::advance(const Progress& progress) {
  if (!order_) return false;
  if (!std::exchange(is_started_, true)) return true;
  // Nothing changes until the work is done, so a cancelled step can be taken again.
  std::size_t end = choices_.size();
  for (std::size_t kept = reversed_.size();; end = reversed_[--kept]) {
    if (const auto choice = last_open(kept == 0 ? 0 : reversed_[kept - 1] + 1, end, progress)) {
      MixedGraph next = with_choices(*choice);
      next.direct(choices_[*choice], dag_.edge(choices_[*choice]).second);
      order_ = extension_order(next, progress);
      direct_along(next, order_.value());
      dag_ = std::move(next);
      reversed_.resize(kept);
      reversed_.push_back(*choice);
      return true;
    }
    if (kept == 0) break;
  }
  order_.reset();
  return false;
}

MixedGraph Extensions::with_choices(std::size_t count) const {
  MixedGraph graph = dag_;
  for (const std::size_t edge : std::span(choices_).subspan(count)) graph.undirect(edge);
  return graph;
}

std::optional<std::size_t> Extensions::last_open(std::size_t begin, std::size_t end,
                                                 const Progress& progress) const {
  // More choices leave fewer open, so the first count that leaves none is found by bisection.
  const auto leaves_open = [&](std::size_t count) {
    MixedGraph graph = with_choices(count);
    close_under_meek_rules(graph, *order_, progress);
    return std::ranges::any_of(std::span(choices_).subspan(count, end - count),
                               [&](std::size_t edge) { return !graph.is_directed(edge); });
  };
  if (begin == end || !leaves_open(begin)) return std::nullopt;
  std::size_t open = begin;
  for (std::size_t closed = end; closed - open > 1;) {
    const std::size_t middle = (open + closed) / 2;
    (leaves_open(middle) ? open : closed) = middle;
  }
  return open;
}

}  // namespace hyperdo
