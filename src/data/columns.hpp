#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// Where a selection's columns are among a table's.
struct Positions {
  /// Nothing for an optional column that is absent.
  std::vector<std::optional<std::size_t>> columns;
  std::optional<std::size_t> weight;
  std::vector<std::size_t> ids;
};

/// Letter case matters only where it tells names apart. Throws InputError if a column is repeated,
/// or absent and not optional. It calls the ids' `take_header`.
Positions find_columns(std::span<const std::string> names, const Selection& selection);

/// Replaces numbers by names in each column that `names_columns`. Throws InputError for a number
/// that could be meant in another way.
std::vector<Coding> with_columns_named(std::vector<Coding> codings, const Selection& selection,
                                       const Positions& positions);

}  // namespace hyperdo
