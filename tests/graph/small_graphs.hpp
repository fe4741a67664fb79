#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <vector>

#include "hyperdo/graph/equivalence_class.hpp"
#include "support/random_models.hpp"

namespace hyperdo::test {

/// A graph as bit sets, with plain versions of the definitions. It shares no code with the library.
struct SmallGraph {
  unsigned size = 0;
  /// Bit b of `to[a]` is set for a -> b, and for an edge without direction.
  unsigned to[12] = {};

  friend auto operator<=>(const SmallGraph&, const SmallGraph&) = default;

  bool has(unsigned a, unsigned b) const { return ((to[a] >> b) & 1U) != 0; }
  bool arrow(unsigned a, unsigned b) const { return has(a, b) && !has(b, a); }
  bool line(unsigned a, unsigned b) const { return has(a, b) && has(b, a); }
  bool adjacent(unsigned a, unsigned b) const { return has(a, b) || has(b, a); }
  void add(unsigned a, unsigned b) { to[a] |= 1U << b; }

  static SmallGraph of(std::size_t size, std::span<const Edge> arrows,
                       std::span<const Edge> lines) {
    SmallGraph graph{static_cast<unsigned>(size)};
    for (const auto [a, b] : arrows) graph.add(a, b);
    for (const auto [a, b] : lines) {
      graph.add(a, b);
      graph.add(b, a);
    }
    return graph;
  }
  static SmallGraph of(const Structure& graph) {
    return of(graph.names().size(), graph.statements().arrows, graph.statements().lines);
  }
  static SmallGraph of(const Pattern& graph) {
    return of(graph.names().size(), graph.arrows(), graph.undirected());
  }

  /// Vertex i is named by its number.
  Statements statements() const {
    Statements said;
    for (unsigned a = 0; a < size; ++a) {
      said.vertices.insert(std::to_string(a));
      for (unsigned b = 0; b < size; ++b) {
        if (arrow(a, b)) said.arrows.push_back({VertexId(a), VertexId(b)});
        if (a < b && line(a, b)) said.lines.push_back({VertexId(a), VertexId(b)});
      }
    }
    return said;
  }
  Structure structure() const { return Structure(statements()); }
  Pattern pattern() const {
    const Statements said = statements();
    return {said.vertices, said.arrows, said.lines};
  }

  /// What arrows and lines lead to from `from`, without entering `avoided`.
  unsigned reach(unsigned from, unsigned avoided = 0) const {
    for (unsigned open = from; open != 0;) {
      const unsigned found = to[std::countr_zero(open)] & ~from & ~avoided;
      from |= found;
      open = (open & (open - 1)) | found;
    }
    return from;
  }

  bool is_chain_graph() const {
    for (unsigned b = 0; b < size; ++b) {
      for (unsigned later = reach(1U << b); later != 0; later &= later - 1) {
        if (arrow(std::countr_zero(later), b)) return false;
      }
    }
    return true;
  }

  /// By the moral graph of the anterior set.
  bool separated(unsigned x, unsigned y, unsigned given) const {
    unsigned reached[12];
    for (unsigned v = 0; v < size; ++v) reached[v] = reach(1U << v);
    SmallGraph moral{size};
    for (unsigned v = 0; v < size; ++v) {
      if ((reached[v] & (given | 1U << x | 1U << y)) == 0) continue;
      unsigned component = 0;
      unsigned parents = 0;
      for (unsigned u = 0; u < size; ++u) component |= reached[u] == reached[v] ? 1U << u : 0;
      for (unsigned u = 0; u < size; ++u) parents |= (to[u] & component) != 0 ? 1U << u : 0;
      parents &= ~component;
      for (unsigned u = 0; u < size; ++u) {
        if (((parents >> u) & 1U) != 0) moral.to[u] |= parents;
        if (!has(u, v)) continue;
        moral.add(u, v);
        moral.add(v, u);
      }
    }
    return ((moral.reach(1U << x, given) >> y) & 1U) == 0;
  }

  std::string separations() const {
    std::string all;
    for (unsigned x = 0; x < size; ++x) {
      for (unsigned y = 0; y < x; ++y) {
        for (unsigned given = 0; given < 1U << size; ++given) {
          if ((given & (1U << x | 1U << y)) == 0) all += separated(x, y, given) ? '1' : '0';
        }
      }
    }
    return all;
  }

  /// Sorted, and each from its lesser end.
  std::vector<std::vector<unsigned>> complexes(bool with_lines = true) const {
    std::vector<std::vector<unsigned>> found;
    std::vector<std::vector<unsigned>> paths;
    for (unsigned a = 0; a < size; ++a) {
      for (unsigned v = 0; v < size; ++v) {
        if (arrow(a, v)) paths.push_back({a, v});
      }
    }
    while (!paths.empty()) {
      const std::vector<unsigned> path = std::move(paths.back());
      paths.pop_back();
      for (unsigned next = 0; next < size; ++next) {
        const bool ends = next > path[0] && arrow(next, path.back());
        if (!ends && !(with_lines && line(next, path.back()))) continue;
        const auto touches = [&](unsigned v) { return v == next || adjacent(v, next); };
        if (std::any_of(path.begin(), path.end() - 1, touches)) continue;
        (ends ? found : paths).emplace_back(path).push_back(next);
      }
    }
    std::sort(found.begin(), found.end());
    return found;
  }
};

/// Every chain graph, or every DAG, on `size` vertices.
inline std::vector<SmallGraph> all_small_graphs(unsigned size, bool with_lines) {
  std::vector<SmallGraph> graphs{SmallGraph{size}};
  for (unsigned a = 0; a < size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      for (std::size_t i = graphs.size(); i-- > 0;) {
        for (unsigned kind = 1; kind <= (with_lines ? 3U : 2U); ++kind) {
          SmallGraph graph = graphs[i];
          if (kind != 2) graph.add(a, b);
          if (kind != 1) graph.add(b, a);
          // No later edge mends a cycle.
          if (graph.is_chain_graph()) graphs.push_back(graph);
        }
      }
    }
  }
  return graphs;
}

/// With no chance of a line, a DAG.
inline SmallGraph random_small_graph(Generator& random, unsigned size, double line_chance) {
  std::vector<VertexId> order;
  for (VertexId vertex; vertex < size; ++vertex) order.push_back(vertex);
  order = random.some_of(order, size);
  const double density = 0.25 + (0.6 * random.uniform());
  SmallGraph graph{size};
  unsigned block = 0;
  for (unsigned i = 0; i < size; ++i) {
    if (!random.chance(line_chance)) block = i;
    for (unsigned j = 0; j < i; ++j) {
      if (!random.chance(density)) continue;
      graph.add(order[j], order[i]);
      if (j >= block) graph.add(order[i], order[j]);
    }
  }
  return graph;
}

}  // namespace hyperdo::test
