#include "io/csv_piece.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "io/csv_scanner.hpp"
#include "io/text_stream.hpp"

namespace hyperdo {
namespace {

using Cells = std::span<const std::string_view>;

bool is_blank_row(Cells cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return cell.empty() || ((cell[0] <= ' ' || cell[0] > '~') && trimmed(cell).empty());
  });
}

bool fits_header(Cells cells, const CsvHeader& header) {
  if (cells.size() == header.names.size()) return true;
  return header.has_spare_cell && cells.size() == header.names.size() + 1 &&
         is_blank_row(cells.last(1));
}

std::string ragged_message(std::size_t cells, const CsvHeader& header) {
  return fmt::format("the row has {} cell{}, but the header on line {} has {}. {}", cells,
                     cells == 1 ? "" : "s", header.lines, header.names.size(),
                     cells > header.names.size()
                         ? "Put quotes around a cell that holds the separator, or name the column"
                         : "Give it a cell for each column, empty if missing, or remove the line");
}

void add_weight(CsvPiece& piece, std::string_view cell, std::size_t line, const CsvPlan& plan) {
  const std::string text = cell_text(cell);
  try {
    piece.weights.push_back(weight_of(text));
  } catch (const InputError& error) {
    piece.fault = {line, plan.weight_cell, error.what()};
    return;
  }
  // Semicolons go with decimal commas.
  const char mark = plan.header.separator == ';' ? '.' : ',';
  if (piece.settles_doubt || text.find(mark) == std::string::npos) return;
  piece.settles_doubt = !is_doubtful_number(text, mark);
  if (!piece.doubt) piece.doubt = {line, plan.weight_cell, doubtful_weight(text)};
}

/// Without the quotes and spaces that a number may have around it.
std::string_view bare_cell(std::string_view cell) {
  cell = trimmed(cell);
  return cell.starts_with('"') ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// Takes the cell if it is a number of a form that its column has had.
bool add_number(CsvPiece& piece, std::size_t at, std::string_view cell,
                const ColumnReader& reader) {
  static_assert(TextStream::kPadding >= kNumberPadding);
  WrittenNumber number = ungrouped_number(cell);
  if (number.form == NumberForm::kNone) [[unlikely]] {
    cell = bare_cell(cell);
    number = ungrouped_number(cell);
    if (number.form == NumberForm::kNone) number = written_number(cell);
  }
  if (!reader.is_routine(number)) return false;
  piece.codes[at] = static_cast<Code>(number.form);
  piece.values[at] = number.value;
  return true;
}

void add_row(CsvPiece& piece, Cells cells, std::size_t line, const CsvPlan& plan) {
  const std::size_t width = plan.columns.size();
  piece.codes.resize((piece.rows + 1) * width);
  if (plan.has_numbers) piece.values.resize(piece.codes.size(), NAN);
  Code* const codes = piece.codes.data() + piece.rows * width;
  const std::size_t new_before = piece.new_cells.size();
  for (std::size_t i = 0; const CsvPlan::Column& column : plan.columns) {
    if (column.numbers != nullptr &&
        add_number(piece, piece.rows * width + i, cells[column.cell], *column.numbers)) {
      ++i;
      continue;
    }
    if (const Code* code = column.known.find(cells[column.cell])) {
      codes[i] = *code;
    } else {
      piece.new_cells.push_back({cells[column.cell], line, piece.rows, i});
    }
    ++i;
  }
  if ((piece.new_cells.size() > new_before || !plan.id_cells.empty()) && cells.size() > 1 &&
      std::ranges::equal(cells, plan.header.names, {}, cell_text)) {
    piece.new_cells.resize(new_before);
    piece.fault = {line, {}, "the line repeats the header; remove it"};
    return;
  }
  if (plan.weight_cell) add_weight(piece, cells[*plan.weight_cell], line, plan);
  for (const std::size_t cell : plan.id_cells) {
    piece.ids.push_back(id_of(cell_text(cells[cell]), plan.missing));
  }
  if (!plan.id_cells.empty()) piece.id_lines.push_back(line);
  ++piece.rows;
  piece.blank_rows = 0;
}

}  // namespace

void CsvPiece::read(std::string_view text, const CsvPlan& plan) {
  rows = blank_rows = 0;
  codes.clear();
  values.clear();
  weights.clear();
  ids.clear();
  id_lines.clear();
  new_cells.clear();
  fault = doubt = std::nullopt;
  settles_doubt = false;
  CsvScanner scanner(text, plan.header.separator);
  for (lines = 0; !fault; lines = scanner.lines()) {
    const CsvScanner::Found found = scanner.next();
    const Cells cells = scanner.cells();
    if (found == CsvScanner::Found::kTextAfterQuote) {
      fault = {lines, cells.size(),
               "text follows the cell's closing quote. Put quotes around the whole cell, and "
               "double those inside it"};
    } else if (found != CsvScanner::Found::kRecord) {
      break;
    } else if (is_blank_row(cells)) {
      // Only in a table of one column is this how a missing cell is written; a weight is never
      // missing.
      if (plan.header.names.size() > 1 || plan.weight_cell || !fits_header(cells, plan.header))
        continue;
      codes.resize(++rows * plan.columns.size(), kMissingCode);
      if (plan.has_numbers) values.resize(codes.size(), NAN);
      ++blank_rows;
    } else if (fits_header(cells, plan.header)) {
      add_row(*this, cells, lines, plan);
    } else {
      fault = {lines, {}, ragged_message(cells.size(), plan.header)};
    }
  }
  bytes = text.substr(0, scanner.position() - text.data());
}

}  // namespace hyperdo
