#include "hyperdo/graph/relations.hpp"

#include <algorithm>
#include <initializer_list>

#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {
namespace {

/// From a vertex to some of its hyperedges, and on to some of their vertices.
struct Hop {
  std::span<const HyperedgeId> (Hypergraph::*edges)(VertexId) const;
  std::span<const VertexId> (Hypergraph::*ends)(HyperedgeId) const;
};

constexpr Hop kToParents{&Hypergraph::incoming, &Hypergraph::tail};
constexpr Hop kToChildren{&Hypergraph::outgoing, &Hypergraph::head};
constexpr Hop kToNeighbours{&Hypergraph::incoming, &Hypergraph::head};
constexpr Hop kToCoTails{&Hypergraph::outgoing, &Hypergraph::tail};
constexpr Hop kToBoundary{&Hypergraph::incoming, &Hypergraph::scope};

/// Sorting costs about as much for each member as scanning this many flags.
constexpr std::size_t kScanPerMember = 32;

/// A growing set of vertices.
class Relatives {
 public:
  explicit Relatives(const Hypergraph& graph, std::span<const VertexId> start = {})
      : graph_(graph), is_member_(flags_of(graph, start)), members_(start.begin(), start.end()) {}

  /// Adds what is one hop from `sources`.
  Relatives& add(Hop hop, std::span<const VertexId> sources) {
    std::vector<bool> crossed(graph_.hyperedge_count());
    for (const VertexId source : Relatives(graph_, sources).members_) cross(hop, source, crossed);
    return *this;
  }

  /// Adds what any number of these hops lead to.
  Relatives& spread(std::initializer_list<Hop> hops) {
    std::vector crossed(hops.size(), std::vector<bool>(graph_.hyperedge_count()));
    for (std::size_t next = 0; next < members_.size();) {
      const VertexId source = members_[next++];
      for (std::size_t k = 0; k < hops.size(); ++k) cross(hops.begin()[k], source, crossed[k]);
    }
    return *this;
  }

  std::vector<VertexId> sorted_without(std::span<const VertexId> set) {
    for (const VertexId vertex : set) is_member_[vertex] = false;
    std::vector<VertexId> sorted;
    // A scan for a few members would make a loop over every vertex's parents quadratic.
    if (members_.size() * kScanPerMember < is_member_.size()) {
      for (const VertexId vertex : members_) {
        if (is_member_[vertex]) sorted.push_back(vertex);
        is_member_[vertex] = false;
      }
      std::sort(sorted.begin(), sorted.end());
      return sorted;
    }
    for (VertexId vertex; vertex < is_member_.size(); ++vertex) {
      if (is_member_[vertex]) sorted.push_back(vertex);
    }
    return sorted;
  }

  std::vector<VertexId> sorted() { return sorted_without({}); }

 private:
  void cross(Hop hop, VertexId source, std::vector<bool>& crossed) {
    for (const HyperedgeId edge : (graph_.*hop.edges)(source)) {
      if (crossed[edge]) continue;
      crossed[edge] = true;
      for (const VertexId end : (graph_.*hop.ends)(edge)) {
        if (!is_member_[end]) members_.push_back(end);
        is_member_[end] = true;
      }
    }
  }

  const Hypergraph& graph_;
  std::vector<bool> is_member_;
  std::vector<VertexId> members_;
};

std::vector<VertexId> whole_components(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph, set).spread({kToNeighbours}).sorted();
}

/// What a route reaches after at least one arrow, which is `hop`.
std::vector<VertexId> beyond(const Hypergraph& graph, std::span<const VertexId> set, Hop hop) {
  return Relatives(graph)
      .add(hop, whole_components(graph, set))
      .spread({hop, kToNeighbours})
      .sorted_without(set);
}

}  // namespace

std::vector<VertexId> parents(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph).add(kToParents, set).sorted_without(set);
}

std::vector<VertexId> children(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph).add(kToChildren, set).sorted_without(set);
}

std::vector<VertexId> neighbours(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph).add(kToNeighbours, set).sorted_without(set);
}

std::vector<VertexId> co_tails(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph).add(kToCoTails, set).sorted_without(set);
}

std::vector<VertexId> boundary(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph).add(kToBoundary, set).sorted_without(set);
}

std::vector<VertexId> closure(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph, set).add(kToBoundary, set).sorted();
}

std::vector<VertexId> anterior(const Hypergraph& graph, std::span<const VertexId> set) {
  return Relatives(graph, set).spread({kToBoundary}).sorted();
}

std::vector<VertexId> ancestors(const Hypergraph& graph, std::span<const VertexId> set) {
  return beyond(graph, set, kToParents);
}

std::vector<VertexId> descendants(const Hypergraph& graph, std::span<const VertexId> set) {
  return beyond(graph, set, kToChildren);
}

std::vector<VertexId> non_descendants(const Hypergraph& graph, std::span<const VertexId> set) {
  std::vector<bool> is_excluded = flags_of(graph, set);
  for (const VertexId vertex : descendants(graph, set)) is_excluded[vertex] = true;
  std::vector<VertexId> others;
  for (VertexId vertex; vertex < graph.vertex_count(); ++vertex) {
    if (!is_excluded[vertex]) others.push_back(vertex);
  }
  return others;
}

std::vector<VertexId> markov_blanket(const Hypergraph& graph, std::span<const VertexId> set) {
  const std::vector<VertexId> offspring = Relatives(graph).add(kToChildren, set).sorted();
  return Relatives(graph, offspring)
      .add(kToParents, whole_components(graph, offspring))
      .add(kToBoundary, set)
      .sorted_without(set);
}

}  // namespace hyperdo
