#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/names.hpp"

namespace hyperdo {

struct CsvHeader {
  char separator = ',';
  /// One for each cell of a row. R's row names have an empty one.
  std::vector<std::string> names = {};
  /// Whether rows end in a separator that the header lacks, and so in one more cell, which is
  /// empty.
  bool has_spare_cell = false;
  /// Where the rows start, and how many lines precede them.
  std::size_t size = 0;
  std::size_t lines = 0;
};

/// Finds the header, below any title, in a TextStream's first window. The names of the `wanted`
/// columns, in lower case, settle most doubts. Nothing if no line has a cell.
std::optional<CsvHeader> find_header(std::string_view text, std::optional<char> separator,
                                     const Names& wanted);

}  // namespace hyperdo
