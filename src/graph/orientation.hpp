#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "graph/mixed_graph.hpp"
#include "hyperdo/core/progress.hpp"

/// Directing the undirected edges of a pattern.
namespace hyperdo {

/// The vertices in a topological order of some extension (Dor and Tarsi 1992). Nothing if there is
/// no extension; `stuck` then gets the vertices that could not be placed.
std::optional<std::vector<VertexId>> extension_order(const MixedGraph& graph,
                                                     const Progress& progress,
                                                     std::vector<VertexId>* stuck = nullptr);

/// Directs every undirected edge from its earlier end.
void direct_along(MixedGraph& graph, std::span<const VertexId> order);

/// Applies Meek's rules until none applies. `order` is a topological order of some extension.
void close_under_meek_rules(MixedGraph& graph, std::span<const VertexId> order,
                            const Progress& progress);

/// Steps through a pattern's extensions. They are the leaves of a tree that decides the undirected
/// edges in turn, and only the decisions on the way to the current leaf are kept.
class Extensions {
 public:
  Extensions(MixedGraph pattern, const Progress& progress);

  /// Moves to the first extension, or the next. False after the last.
  bool advance(const Progress& progress);
  const MixedGraph& dag() const { return dag_; }

 private:
  /// The current DAG with only the first `count` choices made.
  MixedGraph with_choices(std::size_t count) const;
  /// The last choice in [begin, end) that those before it leave open.
  std::optional<std::size_t> last_open(std::size_t begin, std::size_t end,
                                       const Progress& progress) const;

  MixedGraph dag_;
  std::optional<std::vector<VertexId>> order_;
  std::vector<std::size_t> choices_;   // The pattern's undirected edges.
  std::vector<std::size_t> reversed_;  // The choices whose first direction is exhausted.
  bool is_started_ = false;
};

}  // namespace hyperdo
