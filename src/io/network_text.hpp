#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/network.hpp"

/// What the writers of other programs' formats share.
namespace hyperdo {

struct Position {
  std::size_t x = 0;
  std::size_t y = 0;
};

struct NetworkLayout {
  /// Parents come before their children, and otherwise the variables keep their order.
  std::vector<VertexId> order;
  /// By variable, in pixels, so that an editor does not draw all nodes in one place.
  std::vector<Position> positions;
};

NetworkLayout layout_of(const BayesianNetwork& network);

/// What a format takes as an identifier: a letter, then letters, digits and underscores.
struct IdentifierRules {
  /// Whether every character past ASCII counts as a letter.
  bool takes_unicode = false;
  std::span<const std::string_view> keywords = {};
};

/// A distinct identifier for each name: the name itself if it is one, and otherwise one like it.
std::vector<std::string> identifiers_for(std::span<const std::string> names,
                                         const IdentifierRules& rules);

/// Adds a notice that other programs will see `changed`, each "name as id", if there are any.
void note_identifiers(std::vector<std::string>& notices, std::string_view format,
                      std::span<const std::string> changed);

/// The numbers with spaces between them, in the fewest digits that keep them.
std::string spaced(std::span<const double> numbers);

}  // namespace hyperdo
