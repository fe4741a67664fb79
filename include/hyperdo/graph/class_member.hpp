#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/graph/pattern.hpp"

namespace hyperdo {

/// A structure that stands for a class of equivalent ones. It can be fitted, but what it makes of
/// its undecided edges, arrows or lines, is arbitrary.
struct ClassMember {
  Structure structure;
  std::vector<Edge> undecided = {};

  const Names& names() const { return structure.names(); }
};

/// Throws InputError unless each undecided pair is an edge of the structure's shadow, and if there
/// are any beside hidden causes or noisy vertices.
void check_undecided(const ClassMember& member);

/// The shadow, with its lines and undecided edges as the undirected ones.
Pattern pattern_of(const ClassMember& member);

/// Whether it has no line, so that its class is that of the pattern's DAGs.
bool is_dag(const ClassMember& member);

/// An undecided edge on which the distribution of `asked` may depend, once the vertices in `cut`
/// are redirected and those in `shifted` respond in another way. If there is none, all members
/// agree. If there is one, they may still agree, given evidence or other known arrows.
std::optional<Edge> deciding_edge(const Hypergraph& graph, std::span<const Edge> undecided,
                                  std::span<const VertexId> asked, std::span<const VertexId> cut,
                                  std::span<const VertexId> shifted = {});

inline constexpr std::size_t kMostLocalMembers = 1000;

struct LocalMember {
  /// For each new parent of a vertex's component, its arrow nearest to that vertex.
  std::vector<Edge> arrows;
  Structure structure;
};

/// Equivalent structures that direct some undecided lines, one for each set of parents that this
/// can give the components of `vertices`. The first directs none. Between them they have every
/// effect that an intervention there has in the class. Throws LimitError past `kMostLocalMembers`.
std::vector<LocalMember> local_members(const ClassMember& member,
                                       std::span<const VertexId> vertices,
                                       const Progress& progress = {});

}  // namespace hyperdo
