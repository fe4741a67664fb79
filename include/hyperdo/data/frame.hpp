#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// A column in someone else's memory: its distinct labels, and for each row the position of one.
/// Any other position, such as -1, marks a missing cell.
struct FrameColumn {
  std::vector<std::string> labels;
  std::variant<std::span<const std::int8_t>, std::span<const std::int16_t>, std::span<const Code>,
               std::span<const std::int32_t>, std::span<const std::int64_t>>
      positions;
  /// Whether the labels are categories, which keep their order and count even if no row has them.
  bool is_categorical = false;
  /// Whether the labels were all text, which is a category under kEither if it can be one.
  bool is_text = false;
  /// In place of all the above, for a request that takes numbers. NaN marks a missing cell.
  std::span<const double> values = {};
  /// If set, it keeps `values` alive, and rows may then hold them without a copy.
  std::shared_ptr<const void> owner = {};
};

/// The selected part of a table in memory.
struct Frame {
  std::size_t size = 0;
  /// In the order of the selection. One without positions or values is absent from the table.
  std::vector<FrameColumn> columns = {};
  /// Empty if each row stands for one observation.
  std::span<const double> weights = {};
  /// In the order of the selection's ids.
  std::vector<FrameColumn> ids = {};
};

/// The numbers that a column's labels spell, for each row. Throws InputError.
std::vector<double> weights_in(const FrameColumn& column, const std::string& name);

/// What a DataSource does, for a frame. `missing` adds spellings of a missing cell. Messages count
/// rows from 1.
std::vector<Coding> read_frame(const Frame& frame, std::span<const std::string> missing,
                               const Selection& selection, const ChunkSink& sink,
                               const Progress& progress);

}  // namespace hyperdo
