#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/column_reader.hpp"
#include "io/cell_codes.hpp"
#include "io/csv_header.hpp"

namespace hyperdo {

/// What to take from each row of a file.
struct CsvPlan {
  struct Column {
    std::size_t cell;
    CellCodes known = {};
    /// Null unless its cells may be numbers.
    const ColumnReader* numbers = nullptr;
  };

  CsvHeader header;
  std::vector<Column> columns = {};
  std::optional<std::size_t> weight_cell = {};
  std::vector<std::size_t> id_cells = {};
  std::span<const std::string> missing = {};
  bool has_numbers = false;
};

/// The rows in some lines of a file. Making one changes nothing else, so many are made at once, and
/// what must happen in order is left to the caller. Lines count from zero at the piece's start.
struct CsvPiece {
  struct NewCell {
    std::string_view bytes;
    std::size_t line;
    std::size_t row;
    std::size_t column;
  };
  struct Remark {
    std::size_t line;
    std::optional<std::size_t> cell;
    std::string message;
  };

  /// Reads `text` up to its end, a fault or a quote that it does not close.
  void read(std::string_view text, const CsvPlan& plan);

  /// What was read.
  std::string_view bytes;
  std::size_t lines = 0;
  std::size_t rows = 0;
  /// How many of the last rows have nothing but separators.
  std::size_t blank_rows = 0;
  /// Row by row, in the order of the plan's columns.
  std::vector<Code> codes;
  /// Beside the codes, if the plan has numbers. Each pair is a ColumnReader's cell.
  std::vector<double> values;
  std::vector<double> weights;
  /// Row by row too, without the blank rows, and with the line of each.
  std::vector<std::string> ids;
  std::vector<std::size_t> id_lines;
  /// The cells that the plan does not know, whose codes are yet to be filled in.
  std::vector<NewCell> new_cells;
  std::optional<Remark> fault;
  /// A weight such as 1,200, which is a fault unless another shows the mark to be a decimal one.
  std::optional<Remark> doubt;
  bool settles_doubt = false;
};

}  // namespace hyperdo
