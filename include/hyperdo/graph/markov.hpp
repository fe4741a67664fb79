#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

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

/// From "local" or "pairwise". Throws InputError for anything else.
MarkovProperty markov_property(std::string_view name);

/// Makes a property's statements one at a time, in the order of the vertices. It leaves out those
/// that say nothing, and lists a pair within one component once.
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
  /// The local statement of the current vertex, and how many members of its `second` are done.
  Independence local_;
  std::size_t done_ = 0;
};

}  // namespace hyperdo
