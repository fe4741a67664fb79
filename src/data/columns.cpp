#include "data/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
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

}  // namespace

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
    for (const std::size_t column : positions.ids) header.push_back(id_of(names[column]));
    ids.take_header(header);
  }
  return positions;
}

}  // namespace hyperdo
