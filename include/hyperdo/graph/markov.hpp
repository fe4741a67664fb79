#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hyperdo/graph/separation.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo {

enum class MarkovProperty : std::uint8_t {
  /// Each vertex is independent of its other non-descendants, given its boundary (equation 1).
  kLocal,
  /// Each vertex is independent of each non-descendant outside its boundary, given all its other
  /// non-descendants.
  kPairwise,
};

/// Makes a property's statements one at a time, in the order of the vertices. It leaves out those
/// that say nothing, and lists a pair within one component once.
class MarkovProperty : std::uint8_t {
  /// Each vertex is independent of its other non-descendants, given its boundary (equation 1).
  kLocal,
  /// Each vertex is independent of each non-descendant outside its boundary, given all its other
  /// non-descendants.
  kPairwise,
};

/// Makes a property's statements one at a time, in the order of the vertices. Those that say
/// nothing, or repeat an earlier one with its sides swapped, are left out of the pairwise list;
/// those that say nothing, out of the local one.
class MarkovStatements {
 public:
  MarkovStatements(const Structure& structure, MarkovProperty property);

  /// The structure with its hidden causes, whose vertices the statements name.
  const Structure& structure() const { return structure_; }
  /// Nothing after the last.
  std::optional<Independence> next();

 private:
  /// Moves on to the next vertex that has a statement. Returns whether there is one.
  bool advance();

  Structure structure_;
  MarkovProperty property_;
  VertexId next_vertex_;
  /// The local statement of the current vertex, and the members of its `second` that are done.
  Independence local_;
  std::size_t done_ = 0;
};

}  // namespace hyperdo
