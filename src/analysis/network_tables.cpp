#include "analysis/network_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::networks {
namespace {

using Ids = std::span<const std::string>;
/// Two units with the lower first, or a group and its member.
using Pair = std::pair<Unit, Unit>;

/// Returns how many repeats it removed.
std::size_t make_distinct(std::vector<Pair>& pairs) {
  std::ranges::sort(pairs);
  const std::size_t before = pairs.size();
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return before - pairs.size();
}

/// The pairs are distinct and sorted, which leaves each list sorted too.
Relation relation_of(std::size_t units, std::span<const Pair> pairs) {
  return Relation::grouped(units, [&](auto add) {
    for (const auto& [a, b] : pairs) {
      add(a, b);
      add(b, a);
    }
  });
}

void require_few_pairs(std::size_t pairs, std::string_view what) {
  if (pairs <= kMaxUnitPairs) return;
  throw LimitError(fmt::format("{} join more than {} pairs of units, the limit; analyse a part",
                               what, kMaxUnitPairs));
}

IdColumns tie_columns(Ids ends) {
  if (ends.empty()) return {{"", ""}};
  if (ends.size() != 2 || ends[0] == ends[1] || ends[0].empty() || ends[1].empty()) {
    throw InputError(fmt::format("the ends are '{}'; name the two columns of ids", listed(ends)));
  }
  return {{ends.begin(), ends.end()}};
}

[[noreturn]] void refuse_headerless_ties() {
  throw InputError(
      "this looks like a tie, not the names of columns; start with a line such as from,to");
}

class PopulationReader {
 public:
  PopulationReader(const Template& unit, const NetworkTables& tables, const Progress& progress)
      : unit_(unit),
        tables_(tables),
        progress_(progress),
        group_names_(unit.group_kinds.size()),
        memberships_(unit.group_kinds.size()) {}

  Population read() && {
    require_tables();
    const Dataset observed = tables_.units ? read_units() : Dataset();
    if (tables_.groups) read_groups();
    std::vector<Pair> ties = tables_.ties ? read_ties() : std::vector<Pair>();
    const std::size_t units = found_.ids.size();
    if (units == 0) throw InputError("there are no units; the tables need a row below the header");
    note(make_distinct(ties), "Ties that were listed again, in either direction, and count once");
    note(self_ties_, "Ties of a unit to itself, which were dropped");
    note(incomplete_, "Ties or memberships with a missing id, which were dropped");
    note(unknown_, "Ties or memberships of unknown units, which were dropped");
    found_.relations.push_back(relation_of(units, std::exchange(ties, {})));
    if (tables_.ties) note(count_alone(), "Units with no ties");
    for (std::size_t kind = 0; kind < memberships_.size(); ++kind) {
      found_.relations.push_back(relation_of(units, fellow_members(kind)));
      note(count_alone(),
           fmt::format("Units with no one else in their '{}'", unit_.group_kinds[kind]));
    }
    take_cells(observed);
    return std::move(found_);
  }

 private:
  void require_tables() const {
    if (unit_.uses_ties() && !tables_.ties) {
      throw InputError(
          "the template names neighbours' variables; give a table of ties, or name a column of "
          "groups, as in mean(y in household)");
    }
    if (tables_.groups && memberships_.empty()) {
      throw InputError(
          "the template does not use the groups; name their column, as in mean(y in household)");
    }
    if (tables_.units) return;
    if (!tables_.groups && (!tables_.ties || !memberships_.empty())) {
      throw InputError("nothing names the units or their groups; give a table of units");
    }
    for (const Term& term : unit_.terms) {
      if (!term.values.empty()) continue;
      throw InputError(fmt::format(
          "there is no table of units to fit '{0}' to; give one, or a value, as in '{0} = 0.5'",
          term_name(unit_, term)));
    }
  }

  void note(std::size_t count, std::string_view what) {
    if (count > 0) found_.notes.push_back(fmt::format("{}: {}.", what, count));
  }

  std::size_t count_alone() const {
    std::size_t alone = 0;
    for (Unit i = 0; i < found_.ids.size(); ++i)
      alone += found_.relations.back()[i].empty() ? 1 : 0;
    return alone;
  }

  std::vector<std::string> id_and_groups(bool has_groups) const {
    if (tables_.id.empty()) throw InputError("the name of the id column is empty; give one");
    std::vector<std::string> names{tables_.id};
    if (has_groups) std::ranges::copy(unit_.group_kinds.all(), std::back_inserter(names));
    return names;
  }

  void join(Unit member, Ids groups) {
    for (std::size_t kind = 0; kind < groups.size(); ++kind) {
      if (groups[kind].empty()) continue;
      memberships_[kind].emplace_back(group_names_[kind].insert(groups[kind]).first, member);
    }
  }

  std::optional<Unit> find(const std::string& id) {
    if (!tables_.units) return static_cast<Unit>(found_.ids.insert(id).first);
    if (const auto known = found_.ids.find(id)) return static_cast<Unit>(*known);
    if (tables_.drops_unknown) return {};
    throw InputError(fmt::format(
        "the table of units has no {}. Correct the id, add the unit, or drop such rows with "
        "--drop-unknown (drop_unknown=True in Python)",
        quoted_cell(id)));
  }

  Dataset read_units() {
    const bool is_given = unit_.gives_every_value();
    Selection selection{.columns = {}, .ids = {id_and_groups(!tables_.groups)}};
    for (VertexId v; v < unit_.variables.size(); ++v) {
      selection.columns.push_back(
          {.name = unit_.variables[v], .states = unit_.states[v], .is_optional = is_given});
    }
    selection.ids.take = [&](Ids ids) {
      if (ids[0].empty()) throw InputError("this unit has no id; give it one, or remove the row");
      const auto [position, is_new] = found_.ids.insert(ids[0]);
      if (!is_new) {
        throw InputError(fmt::format("the id {} is on an earlier row too; give each unit one row",
                                     quoted_cell(ids[0])));
      }
      join(static_cast<Unit>(position), ids.subspan(1));
    };
    return read_rows(tables_.units, selection, progress_);
  }

  void read_groups() {
    const auto take = [&](Ids ids) {
      if (ids[0].empty()) {
        ++incomplete_;
      } else if (const auto member = find(ids[0])) {
        join(*member, ids.subspan(1));
      } else {
        ++unknown_;
      }
    };
    read_rows(tables_.groups, {.columns = {}, .ids = {id_and_groups(true), take}}, progress_);
  }

  std::vector<Pair> read_ties() {
    std::vector<Pair> ties;
    std::vector<std::string> header;
    IdColumns columns = tie_columns(tables_.ends);
    const auto is_header_a_tie = [&] {
      const auto is_unit = [&](const std::string& id) { return found_.ids.find(id).has_value(); };
      return tables_.ends.empty() && std::ranges::any_of(header, is_unit);
    };
    columns.take_header = [&](Ids names) {
      header.assign(names.begin(), names.end());
      if (is_header_a_tie()) refuse_headerless_ties();
    };
    columns.take = [&](Ids ids) {
      if (ids[0].empty() || ids[1].empty()) {
        for (const std::string& id : ids) {
          if (!id.empty() && !tables_.units) found_.ids.insert(id);
        }
        ++incomplete_;
        return;
      }
      const auto a = find(ids[0]);
      const auto b = find(ids[1]);
      if (!a || !b || a == b) {
        ++(a && b ? self_ties_ : unknown_);
        return;
      }
      ties.emplace_back(std::minmax(*a, *b));
      require_few_pairs(ties.size() / 2, "the ties");
    };
    read_rows(tables_.ties, {.columns = {}, .ids = std::move(columns)}, progress_);
    if (is_header_a_tie()) refuse_headerless_ties();
    return ties;
  }

  std::vector<Pair> fellow_members(std::size_t kind) {
    std::vector<Pair>& members = memberships_[kind];
    make_distinct(members);
    const Relation groups = Relation::grouped(group_names_[kind].size(), [&](auto add) {
      for (const auto& [group, member] : members) add(group, member);
    });
    found_.group_count += groups.size();
    std::size_t count = 0;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      count += groups[g].size() * (groups[g].size() - 1) / 2;
    }
    require_few_pairs(count, fmt::format("the groups in '{}'", unit_.group_kinds[kind]));
    require_one_group_each(kind);
    std::vector<Pair> pairs;
    pairs.reserve(count);
    for (const auto& [group, member] : members) {
      for (const Unit other : groups[group]) {
        if (member < other) pairs.emplace_back(member, other);
      }
    }
    make_distinct(pairs);
    return pairs;
  }

  void require_one_group_each(std::size_t kind) const {
    const auto term = std::ranges::find_if(unit_.terms, [&](const Term& each) {
      return each.is_line && each.others->pool == Pool::kAny && each.others->relation == kind + 1;
    });
    if (term == unit_.terms.end()) return;
    std::vector<bool> is_member(found_.ids.size());
    for (const auto& [group, member] : memberships_[kind]) {
      if (is_member[member]) {
        throw InputError(fmt::format(
            "unit {} is in several groups, and then no joint distribution has '{}'; use mean() or "
            "sum()",
            quoted_cell(found_.ids[member]), term_name(unit_, *term)));
      }
      is_member[member] = true;
    }
  }

  void take_cells(const Dataset& observed) {
    const std::size_t units = found_.ids.size();
    found_.states = tables_.units ? observed.states : unit_.states;
    found_.cells.assign(units * found_.states.size(), kMissingCode);
    for (std::size_t v = 0; v < found_.states.size(); ++v) {
      if (found_.states[v].empty()) {
        found_.states[v] = {"0", "1"};
      } else if (observed.rows.size == units) {
        std::ranges::copy(observed.rows.columns[v], found_.cells.data() + v * units);
      }
    }
  }

  const Template& unit_;
  const NetworkTables& tables_;
  const Progress& progress_;
  Population found_;
  std::vector<Names> group_names_;
  std::vector<std::vector<Pair>> memberships_;
  std::size_t self_ties_ = 0;
  std::size_t incomplete_ = 0;
  std::size_t unknown_ = 0;
};

}  // namespace

Population read_population(const Template& unit, const NetworkTables& tables,
                           const Progress& progress) {
  return PopulationReader(unit, tables, progress).read();
}

Unit unit_named(const Names& ids, const std::string& id) {
  if (const auto found = ids.find(id_of(id))) return static_cast<Unit>(*found);
  throw InputError(
      fmt::format("there is no unit {}; the ids are {}", quoted_cell(id), listed(ids.all())));
}

Relation without_ties(const Population& population, const DataSource& cut, Ids ends,
                      const Progress& progress) {
  const Names& names = population.ids;
  const Relation& ties = population.relations[0];
  std::vector<Pair> gone;
  IdColumns columns = tie_columns(ends);
  columns.take_header = [&](Ids header) {
    if (ends.empty() && names.find(header[0])) refuse_headerless_ties();
  };
  columns.take = [&](Ids ids) {
    const Unit a = unit_named(names, ids[0]);
    const Unit b = unit_named(names, ids[1]);
    if (!std::ranges::binary_search(ties[a], b)) {
      throw InputError(fmt::format("{} and {} have no tie to cut; remove the row",
                                   quoted_cell(ids[0]), quoted_cell(ids[1])));
    }
    gone.emplace_back(std::minmax(a, b));
  };
  read_rows(cut, {.columns = {}, .ids = std::move(columns)}, progress);
  if (gone.empty()) throw InputError("the table of ties to cut has no rows; list some");
  make_distinct(gone);
  std::vector<Pair> kept;
  for (Unit a = 0; a < ties.size(); ++a) {
    for (const Unit b : ties[a]) {
      if (a < b && !std::ranges::binary_search(gone, Pair(a, b))) kept.emplace_back(a, b);
    }
  }
  return relation_of(ties.size(), kept);
}

}  // namespace hyperdo::networks
