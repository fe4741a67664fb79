#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/network_template.hpp"
#include "hyperdo/analysis/network.hpp"
#include "hyperdo/core/lists.hpp"

namespace hyperdo::networks {

using Unit = std::uint32_t;
/// For each unit, the others that are tied to it or share a group with it, in increasing order.
using Relation = Lists<Unit>;

/// What the tables say.
struct Population {
  Names ids = {};
  /// The ties, and then each kind of group.
  std::vector<Relation> relations = {};
  std::size_t group_count = 0;
  /// For each of the template's variables.
  std::vector<std::vector<std::string>> states = {};
  /// Variable by variable, a cell for each unit. Those of an absent column are missing.
  std::vector<Code> cells = {};
  std::vector<std::string> notes = {};
};

Population read_population(const Template& unit, const NetworkTables& tables,
                           const Progress& progress);

/// The unit with this id. Throws InputError.
Unit unit_named(const Names& ids, const std::string& id);

/// The ties that remain after those in the table `cut`, all of which must exist. `ends` is as in
/// NetworkTables.
Relation without_ties(const Population& population, const DataSource& cut,
                      std::span<const std::string> ends, const Progress& progress);

}  // namespace hyperdo::networks
