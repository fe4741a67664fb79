#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo::networks {

enum class Pool : std::uint8_t { kMean, kSum, kAny };

/// One variable of a unit's neighbours, or of the other members of its groups.
struct Others {
  Pool pool = Pool::kMean;
  VertexId variable;
  /// Zero for ties; otherwise one more than a position among the kinds of group.
  std::size_t relation = 0;

  friend bool operator==(const Others&, const Others&) = default;
};

/// An interaction of some of a unit's own variables, and perhaps of one variable of others.
struct Term {
  /// The tail and then the head, each in increasing order.
  std::vector<VertexId> own;
  std::size_t tail_size = 0;
  std::optional<Others> others = {};
  /// Whether the others' variable is in the head.
  bool is_line = false;
  /// Empty if its parameters are to be fitted.
  std::vector<double> values = {};

  std::span<const VertexId> head() const { return std::span(own).subspan(tail_size); }
  /// Whether it joins one variable to itself in other units, and so is the same from both ends.
  bool is_mutual() const { return is_line && others && own == std::vector{others->variable}; }
};

/// Variables that influence one another, within a unit or between units.
struct Stage {
  std::vector<VertexId> members;
  /// Positions in the template. With none, the one member keeps its observed values.
  std::vector<std::size_t> terms = {};
};

/// What a template says of each unit.
struct Template {
  Names variables;
  /// Empty where none are declared.
  std::vector<std::vector<std::string>> states = {};
  Names group_kinds = {};
  std::vector<Term> terms = {};
  /// Parents come before their children.
  std::vector<Stage> stages = {};
  std::vector<std::size_t> stage_of = {};

  bool uses_ties() const;
  bool gives_every_value() const;
  bool is_modelled(VertexId variable) const { return !stages[stage_of[variable]].terms.empty(); }
};

/// Throws InputError with `source`, the line and the column.
Template parse_template(std::string_view text, std::string_view source);

/// As a template spells it. `states`, unless empty, has one for each own variable and then the
/// others', which follow their names.
std::string term_name(const Template& unit, const Term& term,
                      std::span<const std::string> states = {});

}  // namespace hyperdo::networks
