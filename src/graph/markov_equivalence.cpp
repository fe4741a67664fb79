#include "hyperdo/graph/equivalence.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "graph/complexes.hpp"
#include "graph/mixed_graph.hpp"
#include "graph/witness.hpp"

namespace hyperdo {
namespace {

/// One of two structures on the same names.
struct ComparedShadow {
  const Hypergraph& outline;
  MixedGraph graph;
  std::vector<VertexId> in_other;
  bool is_first;

  /// A separation of two vertices that are not adjacent, by the local Markov property.
  Witness::Statement separation(VertexId x, VertexId y) const {
    const VertexId later = outline.component_of(x) > outline.component_of(y) ? x : y;
    std::vector<std::string> boundary;
    for (const HalfEdge& link : graph.links(later)) {
      if (graph.mark(link) != EdgeMark::kOut) boundary.push_back(outline.name(link.other));
    }
    return {outline.name(x), outline.name(y), std::move(boundary), is_first};
  }

  Witness witness(const Complex& complex) const {
    return {Witness::Kind::kComplex, is_first, names_of(outline.names(), complex), 0,
            separation(complex.front(), complex.back())};
  }
};

std::optional<Witness> extra_adjacency(const ComparedShadow& own, const ComparedShadow& other) {
  for (std::size_t edge = 0; edge < own.graph.edge_count(); ++edge) {
    const auto [a, b] = own.graph.edge(edge);
    if (other.graph.adjacent(own.in_other[a], own.in_other[b])) continue;
    return Witness{Witness::Kind::kAdjacency, own.is_first,
                   names_of(own.outline.names(), std::array{a, b}), 0,
                   other.separation(own.in_other[a], own.in_other[b])};
  }
  return std::nullopt;
}

/// A witness from a complex that `other` lacks. Its ends are separated in `own`, and its path
/// connects them in `other`, unless `other` has a shorter complex along it. Then that one serves.
Witness complex_witness(const ComparedShadow& own, const ComparedShadow& other,
                        const Complex& complex) {
  Complex shorter;
  for (std::size_t i = 0; i + 1 < complex.size(); ++i) {
    const VertexId from = own.in_other[complex[i]];
    const VertexId to = own.in_other[complex[i + 1]];
    const EdgeMark mark = other.graph.mark(from, to);
    if (mark == EdgeMark::kOut) shorter.assign(1, from);
    if (shorter.empty()) continue;
    shorter.push_back(to);
    if (mark == EdgeMark::kIn) return other.witness(shorter);
  }
  return own.witness(complex);
}

std::optional<Witness> extra_complex(const ComparedShadow& own, const std::vector<bool>& own_arrows,
                                     const ComparedShadow& other,
                                     const std::vector<bool>& other_arrows) {
  for (std::size_t edge = 0; edge < own_arrows.size(); ++edge) {
    if (!own_arrows[edge]) continue;
    const Edge arrow = own.graph.edge(edge);
    const auto same = other.graph.find(own.in_other[arrow.first], own.in_other[arrow.second]);
    if (other_arrows[same->edge] && other.graph.mark(*same) == EdgeMark::kOut) continue;
    return complex_witness(own, other, complex_from(own.graph, arrow));
  }
  return std::nullopt;
}

std::optional<Witness> markov_witness(const Structure& first, const Structure& second,
                                      const Progress& progress) {
  if (auto witness = vertex_witness(first.names(), second.names())) return witness;
  const ComparedShadow one{first.outline(), observed_shadow(first),
                           matching_ids(first.names(), second.names()), true};
  const ComparedShadow two{second.outline(), observed_shadow(second),
                           matching_ids(second.names(), first.names()), false};
  if (auto witness = extra_adjacency(one, two)) return witness;
  if (auto witness = extra_adjacency(two, one)) return witness;
  const std::vector<bool> arrows_of_one = complex_arrows(one.graph, progress);
  const std::vector<bool> arrows_of_two = complex_arrows(two.graph, progress);
  if (auto witness = extra_complex(one, arrows_of_one, two, arrows_of_two)) return witness;
  return extra_complex(two, arrows_of_two, one, arrows_of_one);
}

}  // namespace

Equivalence markov_equivalent(const Structure& first, const Structure& second,
                              const Progress& progress) {
  require_all_observed(first);
  require_all_observed(second);
  return {Equivalence::Sense::kMarkov, markov_witness(first, second, progress)};
}

}  // namespace hyperdo
