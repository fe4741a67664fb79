#include "support/sampled_tables.hpp"

#include <algorithm>
#include <numeric>

#include "support/enumerator.hpp"

namespace hyperdo::test {

Dataset empty_table(const Model& model) {
  Dataset table;
  for (const Variable& variable : variables_of(model)) {
    table.names.push_back(variable.name);
    table.states.push_back(variable.states);
    table.rows.columns.emplace_back();
    table.rows.state_counts.push_back(variable.states.size());
  }
  return table;
}

void add_samples(Dataset& table, const Model& model, std::size_t count, Generator& random,
                 const std::vector<Setting>& intervention) {
  auto sums = Enumeration::of(model, {intervention}).value().joint(all_variables(model));
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  for (std::size_t row = 0; row < count; ++row, ++table.rows.size) {
    std::size_t cell =
        std::ranges::upper_bound(sums, random.uniform() * sums.back()) - sums.begin();
    for (std::size_t v = model.variable_count(); v-- > 0; cell /= table.states[v].size()) {
      table.rows.columns[v].push_back(static_cast<Code>(cell % table.states[v].size()));
    }
  }
}

}  // namespace hyperdo::test
