#include "learn/regimes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "hyperdo/core/error.hpp"
#include "hyperdo/learn/fit.hpp"

namespace hyperdo {

std::vector<VertexId> intervened_in(std::string_view cell, const Names& variables) {
  if (const auto whole = variables.find(cell)) return {VertexId(*whole)};
  std::vector<VertexId> found;
  for (std::size_t start = 0; start < cell.size();) {
    const std::size_t end = std::min(cell.find_first_of(",;+|", start), cell.size());
    std::string_view word = cell.substr(start, end - start);
    start = end + 1;
    word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
    word = word.substr(0, word.find_last_not_of(' ') + 1);
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    if (const auto position = variables.find(word)) {
      found.emplace_back(*position);
    } else if (!word.empty() && !std::ranges::equal(word, std::string_view("none"), {}, lower)) {
      throw InputError(fmt::format(
          "the column of interventions has '{}', which is not a variable of the structure{}. Write "
          "the names of each row's intervened variables, or leave its cell empty",
          word, suggestion(word, variables.all())));
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void select_interventions(Selection& selection, const std::optional<std::string>& intervened,
                          const Names& variables) {
  for (const auto& special : {selection.weight, intervened}) {
    if (!special || !variables.find(*special)) continue;
    throw InputError(fmt::format(
        "'{}' is a variable of the structure, so it cannot also hold weights or interventions",
        *special));
  }
  if (intervened)
    selection.columns.push_back({.name = *intervened, .is_text = true, .names_columns = true});
}

InputError set_without_value(const std::string& variable) {
  return InputError(fmt::format(
      "a row is intervened on '{}' but has no value for it; give the value that was set",
      variable));
}

Regimes name_regimes(Coding& coding, const Names& variables) {
  Regimes regimes(1);
  std::vector<Code> regime_of_state;
  for (const std::string& cell : coding.states) {
    const std::vector<VertexId> set = intervened_in(cell, variables);
    const auto known = std::ranges::find(regimes, set);
    regime_of_state.push_back(static_cast<Code>(known - regimes.begin()));
    if (known == regimes.end()) regimes.push_back(set);
  }
  for (Code& code : coding.final_codes) code = regime_of_state[code];
  coding.states.assign(regimes.size(), "");
  return regimes;
}

Regimes take_regimes(Dataset& table, const Names& names) {
  Coding coding{table.states.back(), std::vector<Code>(table.states.back().size())};
  std::iota(coding.final_codes.begin(), coding.final_codes.end(), 0);
  Regimes regimes = name_regimes(coding, names);
  Rows& rows = table.rows;
  recode(rows, rows.columns.size() - 1, coding);
  std::ranges::replace(rows.columns.back(), kMissingCode, Code{0});
  if (regimes.size() == 1) {
    rows.columns.pop_back();
    rows.state_counts.pop_back();
    if (!rows.values.empty()) rows.values.pop_back();
  }
  return regimes;
}

}  // namespace hyperdo
