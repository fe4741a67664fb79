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

std::int32_t to_cell(const Model& model, VertexId variable, nb::handle label) {
  if (is_missing(label)) return EvidenceRows::kMissing;
  return static_cast<std::int32_t>(to_state(model, variable, label));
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
  EvidenceRows rows{{}, row_count, std::vector(row_count * width, EvidenceRows::kMissing)};
  for (std::size_t column = 0; column < width; ++column) {
    const nb::object parts = columns[column];
    const VertexId variable = rows.columns.emplace_back(to_column(model, parts[0]));
    const auto array = nb::cast<nb::ndarray<const std::int64_t, nb::c_contig>>(parts[2]);
    const std::span codes(array.data(), array.size());
    std::vector<std::int32_t> states;
    for (const nb::handle label : parts[1]) {
      try {
        states.push_back(to_cell(model, variable, label));
      } catch (const InputError& error) {
        const auto first = std::ranges::find(codes, std::ssize(states));
        if (first != codes.end()) fail_in_row(first - codes.begin(), error);
        states.push_back(EvidenceRows::kMissing);  // No row has this label.
      }
    }
    for (std::size_t row = 0; row < row_count; ++row) {
      if (codes[row] >= 0) rows.states[row * width + column] = states[codes[row]];
    }
  }
  return rows;
}

EvidenceRows from_records(const Model& model, const nb::tuple& records) {
  struct Cell {
    std::size_t row;
    std::uint32_t column;
    std::int32_t state;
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
  rows.states.assign(rows.row_count * width, EvidenceRows::kMissing);
  for (const Cell& cell : cells) rows.states[cell.row * width + cell.column] = cell.state;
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
