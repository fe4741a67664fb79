#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

/// A way to show an intervention on a structure. Redirection and removal give the same
/// factorisation up to the paper's Definition 3, though not edge for edge.
enum class Procedure : std::uint8_t {
  /// Arrows and lines as by `kGraph`, and explicit hyperedges as by `kHypergraph`. Linear.
  kAsWritten,
  /// In the shadow, a target's lines become arrows out of it, and arrows into it go (Theorem 2).
  kGraph,
  /// In the canonical hypergraph, a target moves from each head to its tail (Theorem 4).
  kHypergraph,
  /// The shadow without the targets and their edges (Definition 2).
  kDeletion,
  /// The canonical hypergraph with the targets taken out of every hyperedge (Definition 3).
  kShrinking,
  /// Each target v gets a parent "F_v", whose states are "idle" and "do_s" for each state s that v
  /// declares. The new vertices come last.
  kRegimes,
};

/// "as-written", "graph", "hypergraph", "deletion", "shrinking" or "regimes".
std::string_view name_of(Procedure procedure);
/// Throws InputError for any other name.
Procedure procedure_named(std::string_view name);

/// A target loses its confounded pairs. Where the hidden cause still matters to the other end, as
/// it does beside lines and explicit hyperedges, it becomes a vertex.
Structure intervene(const Structure& structure, std::span<const VertexId> targets,
                    Procedure procedure = Procedure::kAsWritten, const Progress& progress = {});

}  // namespace hyperdo
