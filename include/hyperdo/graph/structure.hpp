#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/names.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/hypergraph.hpp"

namespace hyperdo {

/// The most edges that a text may state, or that a shadow or a moral graph may list.
inline constexpr std::size_t kMaxEdges = 20'000'000;
/// The most vertices that a graph's canonical hyperedges may list, all together.
inline constexpr std::size_t kMaxCanonicalSize = 50'000'000;

/// An arrow from `first` to `second`, or an edge without direction between them.
struct Edge {
  VertexId first;
  VertexId second;

  friend bool operator==(const Edge&, const Edge&) = default;
};

/// A vertex whose parents act on it independently, by noisy-OR or noisy-MAX. It has no neighbours.
struct NoisyVertex {
  struct OffState {
    VertexId vertex;
    std::string label;
  };

  VertexId effect;
  /// Of the effect and its causes, where the text names them.
  std::vector<OffState> off = {};
};

/// What a structure text says.
struct Statements {
  Names vertices;
  std::vector<Edge> arrows = {};
  /// Mutual influence, never an unknown direction.
  std::vector<Edge> lines = {};
  std::vector<Hyperedge> hyperedges = {};
  /// Pairs with a hidden common cause.
  std::vector<Edge> confounded = {};
  /// By vertex; missing or empty where none are declared. A Structure has a list for each vertex.
  std::vector<std::vector<std::string>> states = {};
  std::vector<VertexId> hidden = {};
  std::vector<NoisyVertex> noisy = {};
};

/// A chain graph, explicit hyperedges, or both. The graph stands for its canonical hypergraph,
/// which can be exponentially larger, so it is kept as given. Immutable, and cheap to copy.
class Structure {
 public:
  /// Drops repeated edges, but no hyperedge. Throws InputError for a loop or a partially directed
  /// cycle.
  explicit Structure(Statements statements);
  explicit Structure(const Hypergraph& graph);

  const Statements& statements() const;
  const Names& names() const;

  /// The explicit hyperedges, with ({u}, {v}) for each arrow and ({}, {u, v}) for each line. It has
  /// the structure's shadow and components, in linear size, so it answers every question that
  /// depends only on those. It does not have its factorisation.
  const Hypergraph& outline() const;

  /// The graph's canonical hyperedges, then the explicit ones. A canonical ({}, {v}) is implicit,
  /// and left out. Throws LimitError past `kMaxCanonicalSize`.
  Hypergraph hypergraph(const Progress& progress = {}) const;

 private:
  struct Data;
  friend Structure with_hidden_causes(const Structure& structure);

  std::shared_ptr<const Data> data_;
};

/// The structure with a new hidden parent for each confounded pair, after its own vertices. It is
/// built once and kept.
Structure with_hidden_causes(const Structure& structure);

/// The chain graph with an arrow from each tail to each head, and a line between heads. Throws
/// LimitError past `kMaxEdges`.
Structure shadow(const Structure& structure);

/// Reads structure text. Throws InputError with `source`, the line and the column.
Structure parse_structure(std::string_view text, std::string_view source = "<text>",
                          const Progress& progress = {});
/// Text that parses to the same structure.
std::string format_structure(const Structure& structure);
/// A name as structure text spells it: in quotes if it needs them.
std::string format_name(std::string_view name);

}  // namespace hyperdo
