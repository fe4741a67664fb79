#include "search/reconciler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/disjoint_sets.hpp"
#include "graph/orientation.hpp"
#include "search/chain_extension.hpp"

namespace hyperdo::search {
namespace {

/// Works on groups: the parts of a block that lines connect, and otherwise single vertices. Arrows
/// never make a cycle among them.
class Reconciler {
 public:
  Reconciler(const SeparatorSearch& search, const Skeleton& skeleton)
      : search_(search),
        skeleton_(skeleton),
        knowledge_(search.problem().knowledge),
        count_(search.variable_count()),
        graph_(count_, {}, skeleton.edges()),
        members_(count_) {
    form_groups();
    direct_by_knowledge();
  }

  void weigh(const ArrowClaim& claim) {
    std::vector<HalfEdge> added;
    for (const Edge arrow : claim.arrows) {
      const auto link = graph_.find(arrow.first, arrow.second);
      if (link && graph_.mark(*link) == EdgeMark::kOut) continue;
      if (!link || leads(arrow.second, arrow.first)) {
        for (const HalfEdge& each : added) graph_.undirect(each.edge);
        return reject(claim, arrow);
      }
      graph_.direct(link->edge, arrow.first);
      added.push_back(*link);
    }
    for (const HalfEdge& link : added) strengths_[link.edge] = claim.strength;
    if (claim.is_experimental) fixed_.push_back(claim.arrows[0]);
  }

  Reconciled finish() && {
    Reporter reporter(search_.options().progress, "resolving conflicts");
    Vertices left;
    for (VertexId vertex; vertex < count_; ++vertex) left.push_back(vertex);
    for (extend(left); !left.empty(); extend(left)) {
      concede(left);
      reporter.report(1 - static_cast<double>(left.size()) / static_cast<double>(count_));
    }
    std::erase_if(fixed_, [&](Edge e) { return graph_.mark(e.first, e.second) != EdgeMark::kOut; });
    return {std::move(graph_), std::move(fixed_), std::move(conflicts_)};
  }

 private:
  /// What it takes to put a group after all that are left.
  struct Concession {
    double cost = 0;
    /// Settles ties by the data, and not by the order of the vertices.
    double association = 0;
    std::vector<Edge> arrows = {};
  };

  void form_groups() {
    DisjointSets groups(count_);
    for (const Vertices& block : search_.problem().blocks) {
      for (const VertexId a : block) {
        for (const VertexId b : skeleton_.neighbours(a)) {
          const bool may_be_line = knowledge_.allows(a, b) && knowledge_.allows(b, a);
          if (may_be_line && std::ranges::binary_search(block, b)) groups.join(a, b);
        }
      }
    }
    for (VertexId vertex; vertex < count_; ++vertex) {
      group_of_.push_back(groups.first(vertex));
      members_[group_of_.back()].push_back(vertex);
    }
  }

  /// Forbidden arrows can leave a cycle as the only way round. Its weakest edge then goes.
  void direct_by_knowledge() {
    std::vector<Edge> one_way;
    std::vector<Edge> free;
    for (const auto [a, b] : skeleton_.edges()) {
      (knowledge_.allows(a, b) && knowledge_.allows(b, a) ? free : one_way)
          .push_back(knowledge_.allows(a, b) ? Edge{a, b} : Edge{b, a});
    }
    std::ranges::stable_sort(one_way, std::greater(), [&](Edge edge) {
      return std::pair(knowledge_.requires_adjacency(edge.first, edge.second),
                       skeleton_.association(edge.first, edge.second));
    });
    for (const Edge arrow : one_way) {
      if (leads(arrow.second, arrow.first)) {
        conflicts_.push_back(fmt::format(
            "the knowledge allows only {}, which would close a cycle, so the edge is left out",
            spelled({&arrow, 1})));
      } else {
        graph_.direct(graph_.find(arrow.first, arrow.second).value().edge, arrow.first);
        fixed_.push_back(arrow);
      }
    }
    graph_ = MixedGraph(count_, fixed_, free);
    strengths_.assign(graph_.edge_count(), HUGE_VAL);
  }

  /// Whether arrows lead from one vertex's group to the other's, or it is the same.
  bool leads(VertexId from, VertexId to) const {
    std::vector<bool> is_reached(count_);
    std::vector<std::size_t> queue{group_of_[from]};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      if (queue[i] == group_of_[to]) return true;
      for (const VertexId member : members_[queue[i]]) {
        for (const HalfEdge& link : graph_.links(member)) {
          const std::size_t next = group_of_[link.other];
          if (graph_.mark(link) != EdgeMark::kOut || is_reached[next]) continue;
          is_reached[next] = true;
          queue.push_back(next);
        }
      }
    }
    return false;
  }

  void reject(const ArrowClaim& claim, Edge arrow) {
    const auto [from, to] = arrow;
    const char* reason = "it would close a cycle";
    if (!knowledge_.allows(from, to) || group_of_[from] == group_of_[to]) {
      reason = "the knowledge rules it out";
    } else if (graph_.mark(from, to) == EdgeMark::kIn) {
      reason = "stronger evidence points the other way";
    }
    conflicts_.push_back(fmt::format("{} suggests {}, which is set aside because {}",
                                     claim.is_experimental ? "an intervention" : "a test",
                                     spelled(claim.arrows), reason));
  }

  /// Directs the rest, or leaves in `left` the vertices among which that fails.
  void extend(Vertices& left) {
    if (search_.options().finds_chain_graph) {
      left = extend_to_chain_graph(graph_, std::move(left), group_of_);
      return;
    }
    left.clear();
    if (const auto order = extension_order(graph_, {}, &left)) direct_along(graph_, *order);
  }

  /// Puts last the cheapest group that has no children, or only children that have none.
  void concede(const Vertices& left) {
    std::vector<bool> is_left(count_);
    for (const VertexId vertex : left) is_left[vertex] = true;
    std::vector<bool> has_child(count_);
    std::vector<bool> has_grandchild(count_);
    const std::vector<Edge> arrows = graph_.arrows();
    for (const auto [from, to] : arrows) {
      if (is_left[to]) has_child[group_of_[from]] = true;
    }
    for (const auto [from, to] : arrows) {
      if (has_child[group_of_[to]]) has_grandchild[group_of_[from]] = true;
    }
    Concession best{HUGE_VAL};
    for (const VertexId vertex : left) {
      if (group_of_[vertex] != vertex || has_grandchild[vertex]) continue;
      Concession each = concession(vertex, is_left);
      if (std::tie(each.cost, each.association) < std::tie(best.cost, best.association))
        best = std::move(each);
    }
    conflicts_.push_back(fmt::format(
        "no graph has just the colliders that the tests found, so {} overrules the least evidence",
        spelled(best.arrows)));
    for (const auto [from, to] : best.arrows)
      graph_.direct(graph_.find(from, to).value().edge, from);
  }

  Concession concession(std::size_t group, const std::vector<bool>& is_left) {
    Concession result;
    std::vector<Edge> inward;
    for (const VertexId member : members_[group]) {
      for (const HalfEdge& link : graph_.links(member)) {
        result.association += skeleton_.association(member, link.other);
        if (!is_left[link.other] || group_of_[link.other] == group) continue;
        inward.push_back({link.other, member});
        if (graph_.mark(link) != EdgeMark::kIn) result.arrows.push_back(inward.back());
        if (graph_.mark(link) == EdgeMark::kOut) result.cost += strengths_[link.edge];
      }
    }
    if (result.arrows.empty()) return {HUGE_VAL};
    for (const auto [parent, child] : result.arrows) {
      for (const Edge other : inward) {
        if (other.first == parent || graph_.adjacent(other.first, parent)) continue;
        const bool is_met_twice = graph_.mark(other.first, other.second) != EdgeMark::kOut;
        result.cost += collider_cost(parent, other.first, child) / (is_met_twice ? 2 : 1);
      }
    }
    return result;
  }

  double collider_cost(VertexId a, VertexId b, VertexId middle) {
    const Edge ends{std::min(a, b), std::max(a, b)};
    const auto [entry, is_new] = collider_costs_.try_emplace({ends.first, ends.second, middle}, 1);
    if (is_new && !skeleton_.adjacent(a, b)) {
      entry->second += evidence_against_collider(search_, skeleton_, ends, middle);
    }
    return entry->second;
  }

  std::string spelled(std::span<const Edge> arrows) const {
    const Names& names = search_.problem().names;
    std::vector<std::string> parts;
    for (const auto [from, to] : arrows) {
      parts.push_back(format_name(names[from]) + " -> " + format_name(names[to]));
    }
    return fmt::format("{}", fmt::join(parts, " with "));
  }

  const SeparatorSearch& search_;
  const Skeleton& skeleton_;
  const Knowledge& knowledge_;
  std::size_t count_;
  MixedGraph graph_;
  /// A group is numbered by its first member.
  std::vector<std::size_t> group_of_;
  std::vector<Vertices> members_;
  /// By edge, the evidence for its arrow. Infinite unless a claim directed it.
  std::vector<double> strengths_;
  std::map<std::tuple<VertexId, VertexId, VertexId>, double> collider_costs_;
  std::vector<Edge> fixed_;
  std::vector<std::string> conflicts_;
};

}  // namespace

Reconciled reconcile(const SeparatorSearch& search, const Skeleton& skeleton,
                     std::span<const ArrowClaim> claims) {
  Reconciler reconciler(search, skeleton);
  for (const ArrowClaim& claim : claims) reconciler.weigh(claim);
  return std::move(reconciler).finish();
}

}  // namespace hyperdo::search
