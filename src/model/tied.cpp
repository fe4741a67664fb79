#include "hyperdo/model/tied.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

std::vector<double> raised_table(const SharedTable& shared, const TiedHyperedge& tied) {
  std::vector<double> table;
  table.reserve(shared.values.size());
  for (const double value : shared.values) {
    const double power = table.emplace_back(std::pow(value, tied.weight));
    if (value >= 0 && std::isfinite(value) && std::isfinite(tied.weight) && std::isfinite(power) &&
        (power > 0 || value == 0)) {
      continue;
    }
    throw InputError(fmt::format(
        "hyperedge {}: entry {} of the shared table '{}' is {}, which cannot be raised to the "
        "weight {}; entries must not be negative, and their powers must be within a double's range",
        tied.edge + 1, table.size(), shared.name, value, tied.weight));
  }
  return table;
}

}  // namespace

Model tied_model(std::vector<Variable> variables, std::vector<Potential> potentials, Tying tying) {
  Names names;
  for (const SharedTable& table : tying.tables) {
    if (names.insert(table.name).second) continue;
    throw InputError(fmt::format("two shared tables are named '{}'; rename one", table.name));
  }
  std::size_t next = 0;
  for (const TiedHyperedge& tied : tying.hyperedges) {
    if (tied.edge < next || tied.edge >= potentials.size() || tied.table >= names.size()) {
      throw InputError(fmt::format(
          "tied hyperedge {} is out of order, or it or its table does not exist", tied.edge + 1));
    }
    next = tied.edge + 1;
    potentials[tied.edge].table = raised_table(tying.tables[tied.table], tied);
  }
  Model model(std::move(variables), std::move(potentials));
  if (!tying.tables.empty()) model.tying_ = std::make_shared<const Tying>(std::move(tying));
  return model;
}

}  // namespace hyperdo
