#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/pattern.hpp"
#include "hyperdo/graph/structure.hpp"

/// A structure's Markov equivalence class, which is that of its shadow. Every function throws
/// InputError for a structure with hidden vertices or confounded pairs.
namespace hyperdo {

/// The vertices of a path a -> v1 -- ... -- vk <- b that has no other edge among them. With k = 1
/// it is an immorality.
using Complex = std::vector<VertexId>;

struct Complexes {
  std::vector<Complex> paths;
  bool is_complete = true;
};

/// There can be exponentially many complexes, so a list stops once it holds this many vertices.
inline constexpr std::size_t kMostComplexVertices = 3'000'000;
inline constexpr std::size_t kAllComplexes = std::numeric_limits<std::size_t>::max();

/// The first `most` minimal complexes, each from its lesser end.
Complexes minimal_complexes(const Structure& structure, std::size_t most = kAllComplexes,
                            const Progress& progress = {});
Complexes immoralities(const Structure& structure, std::size_t most = kAllComplexes,
                       const Progress& progress = {});

/// The equivalent chain graph with the most lines (Frydenberg 1990). Its arrows are those that
/// every equivalent chain graph has.
Structure largest_chain_graph(const Structure& structure);

/// The pattern whose extensions are the equivalent DAGs, with the arrows that they all have.
/// Nothing if no DAG is equivalent to the structure.
std::optional<Pattern> cpdag(const Structure& structure, const Progress& progress = {});

}  // namespace hyperdo
