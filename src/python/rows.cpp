#include "python/rows.hpp"

#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "hyperdo/core/error.hpp"
#include "python/bound_model.hpp"

namespace hyperdo::python {
namespace {

struct RowCell {
  std::int32_t state = EvidenceRows::kMissing;
  double value = 0;
};

RowCell to_cell(const Model& model, VertexId variable, nb::handle label) {
  if (is_missing(label)) return {};
  const Setting setting = to_setting(model, variable, label);
  return {static_cast<std::int32_t>(setting.state), setting.value};
}

void make_all_missing(EvidenceRows& rows, const Model& model, std::size_t width) {
  rows.states.assign(rows.row_count * width, EvidenceRows::kMissing);
  if (model.has_measurements()) rows.values.resize(rows.states.size());
}

void set_cell(EvidenceRows& rows, std::size_t position, RowCell cell) {
  rows.states[position] = cell.state;
  if (!rows.values.empty()) rows.values[position] = cell.value;
}

[[noreturn]] void fail_in_row(std::size_t row, const InputError& error) {
  throw InputError(fmt::format("row {}: {}", row + 1, error.what()));
}

VertexId to_column(const Model& model, nb::handle name) {
  try {
    return to_variable(model, name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("drop or rename a column of the rows: {}", error.what()));
  }
}

/// Each column comes as (name, labels, each row's index into those or -1).
EvidenceRows from_columns(const Model& model, const nb::list& columns, std::size_t row_count) {
  const std::size_t width = columns.size();
  EvidenceRows rows{{}, row_count, {}};
  make_all_missing(rows, model, width);
  for (std::size_t column = 0; column < width; ++column) {
    const nb::object parts = columns[column];
    const VertexId variable = rows.columns.emplace_back(to_column(model, parts[0]));
    const auto array = nb::cast<nb::ndarray<const std::int64_t, nb::c_contig>>(parts[2]);
    const std::span codes(array.data(), array.size());
    std::vector<RowCell> states;
    for (const nb::handle label : parts[1]) {
      try {
        states.push_back(to_cell(model, variable, label));
      } catch (const InputError& error) {
        const auto first = std::ranges::find(codes, std::ssize(states));
        if (first != codes.end()) fail_in_row(first - codes.begin(), error);
        states.emplace_back();  // No row has this label.
      }
    }
    for (std::size_t row = 0; row < row_count; ++row) {
      if (codes[row] >= 0) set_cell(rows, row * width + column, states[codes[row]]);
    }
  }
  return rows;
}

EvidenceRows from_records(const Model& model, const nb::tuple& records) {
  struct Cell {
    std::size_t row;
    std::uint32_t column;
    RowCell seen;
  };
  EvidenceRows rows{{}, records.size(), {}};
  std::vector<std::optional<std::uint32_t>> column_of(model.variable_count());
  std::vector<Cell> cells;
  std::size_t row = 0;
  const std::function add = [&](nb::handle name, nb::handle label) {
    const VertexId variable = to_variable(model, name);
    if (!column_of[variable]) {
      column_of[variable] = rows.columns.size();
      rows.columns.push_back(variable);
    }
    cells.push_back({row, *column_of[variable], to_cell(model, variable, label)});
  };
  try {
    for (; row < records.size(); ++row) for_each_item(records[row], "a row", add);
  } catch (const InputError& error) {
    fail_in_row(row, error);
  }
  const std::size_t width = rows.columns.size();
  make_all_missing(rows, model, width);
  for (const Cell& cell : cells) set_cell(rows, cell.row * width + cell.column, cell.seen);
  return rows;
}

}  // namespace

EvidenceRows to_rows(const Model& model, nb::handle rows) {
  const nb::object columns = nb::module_::import_("hyperdo._data").attr("coded_columns")(rows);
  if (!columns.is_none()) return from_columns(model, nb::list(columns), nb::len(rows));
  if (is_mapping(rows)) refuse("rows", "a data frame or a list of dicts", rows);
  return from_records(model, to_sequence(rows, "rows"));
}

}  // namespace hyperdo::python
