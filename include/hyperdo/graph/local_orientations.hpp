#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/graph/pattern.hpp"

namespace hyperdo {

inline constexpr std::size_t kMostOrientations = 10'000;

/// One way to direct a pattern's undecided edges at some vertices.
struct LocalOrientation {
  /// Those edges, as arrows.
  std::vector<Edge> arrows;
  /// All arrows of one extension that has them.
  std::vector<Edge> dag;
};

/// Each way in which the pattern's extensions give parents to `vertices`, once. Extensions that
/// agree on those parents agree on every intervention there, so this is the enumeration behind IDA
/// and joint IDA; it holds with background knowledge too. No DAGs are listed. Throws NoAnswerError
/// if there is no extension, and LimitError past `kMostOrientations`.
std::vector<LocalOrientation> local_orientations(const Pattern& pattern,
                                                 std::span<const VertexId> vertices,
                                                 const Progress& progress = {});

/// Whether `to` may be a descendant of `from`: some route leads there along arrows and undirected
/// edges, through no parent of `from`. If not, it is none in any extension.
bool may_descend(const Pattern& pattern, VertexId from, VertexId to);

}  // namespace hyperdo
