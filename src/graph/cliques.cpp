#include "graph/cliques.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Both in increasing order.
using SortedSet = std::vector<VertexId>;
using SortedView = std::span<const VertexId>;

bool holds(SortedView set, VertexId vertex) {
  return std::binary_search(set.begin(), set.end(), vertex);
}

/// Takes time in proportion to the smaller set.
SortedSet shared_by(SortedView a, SortedView b) {
  if (a.size() > b.size()) std::swap(a, b);
  SortedSet both;
  for (const VertexId vertex : a) {
    if (holds(b, vertex)) both.push_back(vertex);
  }
  return both;
}

/// For each vertex, in increasing order, the first ends of the edges whose second end it is.
Lists<VertexId> sorted_sources(std::size_t count, std::span<const Edge> edges, bool both_ways) {
  const auto targets = Lists<VertexId>::grouped(count, [&](auto add) {
    for (const auto& [first, second] : edges) {
      add(first, second);
      if (both_ways) add(second, first);
    }
  });
  return Lists<VertexId>::grouped(count, [&](auto add) {
    for (VertexId source; source < count; ++source) {
      for (const VertexId target : targets[source]) add(target, source);
    }
  });
}

/// Bron and Kerbosch's search with pivots, over the lines alone. A component's parents are all
/// married, so the tail of a clique is just the parents that its head shares, and no marriage is
/// ever listed.
class CliqueSearch {
 public:
  CliqueSearch(const Statements& graph, const Progress& progress)
      : names_(graph.vertices),
        parents_(sorted_sources(names_.size(), graph.arrows, false)),
        neighbours_(sorted_sources(names_.size(), graph.lines, true)),
        reporter_(progress, "listing hyperedges") {}

  std::vector<Hyperedge> run() && {
    // Each clique is found from its member with the fewest neighbours, which keeps hubs cheap.
    const auto rank = [&](VertexId v) { return std::pair(neighbours_[v].size(), v); };
    for (; start_ < names_.size(); ++start_) {
      if (parents_[start_].empty() && neighbours_[start_].empty()) continue;
      SortedSet open;
      SortedSet done;
      for (const VertexId other : neighbours_[start_]) {
        (rank(start_) < rank(other) ? open : done).push_back(other);
      }
      head_.assign(1, start_);
      extend(parents_[start_], std::move(open), std::move(done));
    }
    std::vector<Hyperedge> found;
    found.reserve(heads_.size());
    for (std::size_t i = 0; i < heads_.size(); ++i) {
      found.push_back({{tails_[i].begin(), tails_[i].end()}, {heads_[i].begin(), heads_[i].end()}});
    }
    if (!std::ranges::is_sorted(found, {}, &Hyperedge::head)) {
      std::ranges::sort(found, {}, &Hyperedge::head);
    }
    return found;
  }

 private:
  /// Finds the cliques that hold `head_`, perhaps some of `open`, and none of `done`. The depth is
  /// at most the size of a clique, so the square root of twice the number of lines.
  void extend(SortedView tail, SortedSet open, SortedSet done) {  // NOLINT(misc-no-recursion)
    constexpr std::size_t kStepsPerReport = 256;
    if (++steps_ % kStepsPerReport == 0) {
      reporter_.report(static_cast<double>(start_) / static_cast<double>(names_.size()));
    }
    const std::optional<VertexId> pivot = best_pivot(tail, open, done);
    if (!pivot) record(tail);
    for (const VertexId vertex : SortedSet(open)) {
      if (pivot && holds(neighbours_[*pivot], vertex)) continue;
      head_.push_back(vertex);
      extend(shared_by(tail, parents_[vertex]), shared_by(open, neighbours_[vertex]),
             shared_by(done, neighbours_[vertex]));
      head_.pop_back();
      open.erase(std::lower_bound(open.begin(), open.end(), vertex));
      done.insert(std::lower_bound(done.begin(), done.end(), vertex), vertex);
    }
  }

  /// Of the vertices that could join the head at no loss to the tail, one with the most open
  /// neighbours. If there is none, the clique is maximal.
  std::optional<VertexId> best_pivot(SortedView tail, SortedView open, SortedView done) const {
    std::optional<VertexId> best;
    std::size_t most = 0;
    for (const bool is_open : {false, true}) {
      for (const VertexId vertex : is_open ? open : done) {
        const auto is_parent = [&](VertexId other) { return holds(parents_[vertex], other); };
        if (!std::ranges::all_of(tail, is_parent)) continue;
        const std::size_t covered = shared_by(open, neighbours_[vertex]).size();
        if (covered + (is_open ? 1 : 0) == open.size()) return vertex;
        if (!best || covered > most) {
          best = vertex;
          most = covered;
        }
      }
    }
    return best;
  }

  void record(SortedView tail) {
    SortedSet head = head_;
    std::sort(head.begin(), head.end());
    tails_.push_back(tail);
    heads_.push_back(head);
    if (tails_.values().size() + heads_.values().size() <= kMaxCanonicalSize) return;
    throw LimitError(fmt::format(
        "the lines around '{}' form too many cliques: the canonical hyperedges would list over {} "
        "vertices in all; write the hyperedges that you need with =>",
        names_[start_], kMaxCanonicalSize));
  }

  const Names& names_;
  Lists<VertexId> parents_;
  Lists<VertexId> neighbours_;
  Reporter reporter_;
  VertexId start_;
  std::size_t steps_ = 0;
  std::vector<VertexId> head_;
  Lists<VertexId> tails_;
  Lists<VertexId> heads_;
};

}  // namespace

std::vector<Hyperedge> canonical_hyperedges(const Statements& graph, const Progress& progress) {
  return CliqueSearch(graph, progress).run();
}

}  // namespace hyperdo
