#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "infer/piece.hpp"

namespace hyperdo {

/// A setting of a piece's members that every possible one reaches by changing a member at a time
/// through possible settings, whatever the parents. It proves a Gibbs chain irreducible, and is
/// possible itself if any setting is.
struct Anchor {
  std::vector<std::uint16_t> states;
  /// Whether it is possible for all values of the parents.
  bool is_always_possible = false;
};

/// Nothing if none is found, as when a member is a function of others. The search fixes one member
/// after another at a state that it can always move to.
std::optional<Anchor> find_anchor(const Piece& piece);

}  // namespace hyperdo
