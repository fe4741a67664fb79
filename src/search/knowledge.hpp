#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/core/names.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo::search {

/// What the user knows of each pair of variables. A required arrow is a required adjacency whose
/// other direction is forbidden, and tiers forbid every arrow that points back.
class Knowledge {
 public:
  explicit Knowledge(std::size_t variable_count);

  void forbid(VertexId from, VertexId to) { is_forbidden_[from * count_ + to] = true; }
  void require_adjacency(VertexId first, VertexId second);

  bool allows(VertexId from, VertexId to) const { return !is_forbidden_[from * count_ + to]; }
  bool allows_adjacency(VertexId a, VertexId b) const { return allows(a, b) || allows(b, a); }
  /// The vertices that must be adjacent to this one, in increasing order.
  std::span<const VertexId> required(VertexId vertex) const { return required_[vertex]; }
  bool requires_adjacency(VertexId first, VertexId second) const;

  /// An order along which every required edge may point, with as few allowed arrows against it as
  /// a greedy choice finds. Throws InputError if an edge is both required and forbidden, or if the
  /// required arrows make a cycle.
  std::vector<VertexId> order(const Names& names) const;

 private:
  std::size_t count_;
  std::vector<bool> is_forbidden_;
  std::vector<std::vector<VertexId>> required_;
};

}  // namespace hyperdo::search
