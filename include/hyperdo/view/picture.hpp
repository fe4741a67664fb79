#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/pattern_text.hpp"
#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// A drawing that has not been laid out yet.
struct Picture {
  /// In Graphviz's language.
  std::string dot;
  std::size_t vertex_count = 0;
  /// Arrows, lines, and the strokes of hyperedges.
  std::size_t edge_count = 0;
};

struct DrawOptions {
  /// Unless this is empty, only vertices within `radius` steps of these are drawn. A step leads to
  /// a parent, a child or a neighbour.
  std::vector<VertexId> around = {};
  std::size_t radius = 1;
  /// Draws before and after the intervention side by side, instead of only after it.
  bool compare = false;
  /// Draws hyperedges as junctions even where arrows and lines say the same.
  bool hyperedges = false;
};

/// The structure after an intervention, with the intervened and observed vertices marked.
Picture draw(const Structure& structure, std::span<const VertexId> intervened = {},
             std::span<const VertexId> observed = {}, const DrawOptions& options = {});

/// The same for any graph, with undecided edges dotted. Throws InputError if there are some and an
/// intervention, whose picture would depend on them.
Picture draw_graph(const StructureOrPattern& graph, std::span<const VertexId> intervened = {},
                   std::span<const VertexId> observed = {}, const DrawOptions& options = {});

/// The same for a model. Each of `bars` shows its distribution under the conditions; before the
/// intervention, that is under the evidence alone. Throws what `Engine::marginals` throws.
Picture draw(const Engine& engine, const Conditions& conditions = {},
             std::span<const VertexId> bars = {}, const DrawOptions& options = {},
             const QueryOptions& query = {});

/// The largest picture that is laid out. DOT text has no limit.
inline constexpr std::size_t kMostDrawnVertices = 2500;
inline constexpr std::size_t kMostDrawnEdges = 4000;

/// Lays the picture out with the `dot` program on the PATH. Throws LimitError past the limits
/// above, and Error if `dot` is missing or fails.
std::string to_svg(const Picture& picture, const Progress& progress = {});

/// Writes SVG (.svg) or DOT (.dot, .gv), whole or not at all.
void save(const Picture& picture, const std::filesystem::path& path, const Progress& progress = {});

}  // namespace hyperdo
