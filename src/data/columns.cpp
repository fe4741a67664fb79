#include "data/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo {
namespace {

std::vector<std::size_t> only_columns(std::span<const std::string> names, std::size_t count) {
  std::vector<std::size_t> named;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) named.push_back(i);
  }
  if (named.size() == count) return named;
  throw InputError(fmt::format(
      "the columns are {}, where {} columns of ids were expected; {}", listed(names), count,
      named.size() > count ? "name those to read, or remove the others" : "check the separator"));
}

/// `names` are the table's first columns, as far as all are selected. Past those, counting the
/// table's columns and counting the variables would disagree.
std::string column_numbered(double number, std::string_view column, const Names& variables,
                            std::span<const std::string> names) {
  const auto is_number = [](const std::string& name) { return number_in(name).has_value(); };
  const char* fault = nullptr;
  if (number > static_cast<double>(names.size())) {
    fault = "the table's columns up to that one are not all variables of the structure";
  }
  if (number < 0 || number != std::floor(number)) fault = "columns count from 1, with 0 for none";
  if (std::ranges::any_of(variables.all(), is_number))
    fault = "some variables have numbers as names";
  if (fault == nullptr) return number == 0 ? "" : names[static_cast<std::size_t>(number) - 1];
  throw InputError(fmt::format(
      "the column '{}' has {}, which is no variable's name. It cannot be a column's number, since "
      "{}. Write the names of each row's intervened variables",
      column, number, fault));
}

void name_columns(std::vector<std::string>& cells, std::string_view column,
                  const Selection& selection, const Positions& positions) {
  Names variables;
  std::vector<std::string> names(selection.columns.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (selection.columns[i].names_columns) continue;
    variables.insert(selection.columns[i].name);
    const std::size_t position = positions.columns[i].value_or(names.size());
    if (position < names.size()) names[position] = selection.columns[i].name;
  }
  names.erase(std::ranges::find(names, ""), names.end());
  double largest = 0;
  for (std::string& cell : cells) {
    // A comma separates names.
    const auto number = cell.find(',') == std::string::npos ? number_in(cell) : std::nullopt;
    if (!number || variables.find(plain_spelling(cell)) || variables.find(cell)) continue;
    cell = column_numbered(*number, column, variables, names);
    largest = std::max(largest, *number);
  }
  if (largest != 1) return;
  throw InputError(fmt::format(
      "in the column '{}', 1 may mean yes or the first column, '{}'. Write the names of each row's "
      "intervened variables, and leave the other cells empty",
      column, names[0]));
}

}  // namespace

std::vector<Coding> with_columns_named(std::vector<Coding> codings, const Selection& selection,
                                       const Positions& positions) {
  for (std::size_t i = 0; i < codings.size(); ++i) {
    if (!selection.columns[i].names_columns) continue;
    name_columns(codings[i].states, selection.columns[i].name, selection, positions);
  }
  return codings;
}

Positions find_columns(std::span<const std::string> names, const Selection& selection) {
  struct Namesakes {
    std::vector<std::size_t> columns;
    Names requests;
  };
  std::unordered_map<std::string, Namesakes> by_lower_case;
  for (std::size_t i = 0; i < names.size(); ++i) {
    by_lower_case[lower_case(names[i])].columns.push_back(i);
  }
  for (const ColumnRequest& request : selection.columns) {
    by_lower_case[lower_case(request.name)].requests.insert(request.name);
  }
  if (const auto& name = selection.weight) by_lower_case[lower_case(*name)].requests.insert(*name);

  const auto find = [&](const std::string& name, bool is_optional) -> std::optional<std::size_t> {
    const Namesakes& namesakes = by_lower_case[lower_case(name)];
    if (namesakes.columns.size() == 1 && namesakes.requests.size() == 1)
      return namesakes.columns[0];
    std::vector<std::size_t> exact = namesakes.columns;
    std::erase_if(exact, [&](std::size_t column) { return names[column] != name; });
    if (exact.size() == 1) return exact[0];
    if (exact.size() > 1) {
      throw InputError(fmt::format("columns {} and {} are both named '{}'; rename one",
                                   exact[0] + 1, exact[1] + 1, name));
    }
    if (is_optional && namesakes.columns.size() < namesakes.requests.size()) return {};
    const std::string hint = suggestion(name, names);
    throw InputError(fmt::format("no column is named '{}'{} The columns are {}", name,
                                 hint.empty() ? "." : hint, listed(names)));
  };
  Positions positions;
  for (const ColumnRequest& request : selection.columns) {
    positions.columns.push_back(find(request.name, request.is_optional));
  }
  if (selection.weight) positions.weight = find(*selection.weight, false);
  const IdColumns& ids = selection.ids;
  if (!ids.names.empty() && ids.names.front().empty()) {
    positions.ids = only_columns(names, ids.names.size());
  } else {
    for (const std::string& name : ids.names) {
      by_lower_case[lower_case(name)].requests.insert(name);
      if (const auto column = find(name, false)) positions.ids.push_back(*column);
    }
  }
  if (ids.take_header) {
    std::vector<std::string> header;
    header.reserve(positions.ids.size());
    for (const std::size_t column : positions.ids) header.push_back(id_of(names[column]));
    ids.take_header(header);
  }
  return positions;
}

}  // namespace hyperdo
