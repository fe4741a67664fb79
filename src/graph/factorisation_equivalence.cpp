#include <algorithm>
#include <tuple>
#include <utility>

#include "graph/mixed_graph.hpp"
#include "graph/witness.hpp"
#include "hyperdo/graph/derived.hpp"
#include "hyperdo/graph/equivalence.hpp"
#include "hyperdo/graph/procedures.hpp"

namespace hyperdo {
namespace {

/// Larger ones come first. Of the maximal hyperedges that only one side has, the first then lies in
/// none of the other side's.
bool comes_before(const Hyperedge& a, const Hyperedge& b) {
  const std::size_t size_a = a.tail.size() + a.head.size();
  const std::size_t size_b = b.tail.size() + b.head.size();
  return std::tie(size_b, a.tail, a.head) < std::tie(size_a, b.tail, b.head);
}

/// The outline's hyperedges, in the ids of `names`. Leaving out each ({}, {v}) compares as adding
/// the implicit ones would.
std::vector<Hyperedge> comparable_edges(const Structure& structure, const Names& names) {
  const std::vector<VertexId> ids = matching_ids(structure.names(), names);
  const Hypergraph& outline = structure.outline();
  std::vector<Hyperedge> edges;
  for (HyperedgeId id; id < outline.hyperedge_count(); ++id) {
    if (outline.scope(id).size() == 1) continue;
    Hyperedge& edge = edges.emplace_back(outline.hyperedge(id));
    for (std::vector<VertexId>* part : {&edge.tail, &edge.head}) {
      for (VertexId& vertex : *part) vertex = ids[vertex];
      std::sort(part->begin(), part->end());
    }
  }
  std::ranges::sort(edges, comes_before);
  return edges;
}

std::optional<Witness> edge_witness(const Structure& first, const Structure& second,
                                    bool are_graphs) {
  if (auto witness = vertex_witness(first.names(), second.names())) return witness;
  const std::vector<Hyperedge> one = comparable_edges(first, first.names());
  const std::vector<Hyperedge> two = comparable_edges(second, first.names());
  const auto [a, b] = std::ranges::mismatch(one, two);
  if (a == one.end() && b == two.end()) return std::nullopt;

  const bool is_in_first = b == two.end() || (a != one.end() && comes_before(*a, *b));
  const auto& [tail, head] = is_in_first ? *a : *b;
  std::vector<VertexId> scope = tail;
  scope.insert(scope.end(), head.begin(), head.end());
  const Witness::Kind in_graph = tail.empty() ? Witness::Kind::kLine : Witness::Kind::kArrow;
  return Witness{are_graphs ? in_graph : Witness::Kind::kHyperedge, is_in_first,
                 names_of(first.names(), scope), tail.size()};
}

}  // namespace

Equivalence factorisation_equivalent(const Structure& first, const Structure& second,
                                     std::span<const VertexId> intervened_in_first,
                                     std::span<const VertexId> intervened_in_second,
                                     const Progress& progress) {
  require_all_observed(first);
  require_all_observed(second);
  const bool are_graphs =
      first.statements().hyperedges.empty() && second.statements().hyperedges.empty();
  const auto reduced = [&](const Structure& structure, std::span<const VertexId> intervened) {
    if (are_graphs) return intervene(structure, intervened, Procedure::kDeletion, progress);
    return maximal_hyperedges(intervene(structure, intervened, Procedure::kShrinking, progress),
                              progress);
  };
  return {Equivalence::Sense::kFactorisation,
          edge_witness(reduced(first, intervened_in_first), reduced(second, intervened_in_second),
                       are_graphs)};
}

}  // namespace hyperdo
