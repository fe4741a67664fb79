#include "data/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo {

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
  return positions;
}

}  // namespace hyperdo
