#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo {

/// A distribution of `subject` given `given`. Lists of vertices are in increasing order.
struct FormulaTerm {
  enum class Kind : std::uint8_t {
    kProbability,  ///< As observed.
    kSum,          ///< Of the operands' product, over `summed`, which may be empty.
    kRatio,        ///< Of the two operands.
  };

  Kind kind = Kind::kProbability;
  std::vector<VertexId> subject = {};
  std::vector<VertexId> given = {};
  /// These hide any variables of the same name outside the sum.
  std::vector<VertexId> summed = {};
  /// Positions of earlier terms. In a product, none is given the subject of a later one.
  std::vector<std::size_t> operands = {};

  friend auto operator<=>(const FormulaTerm&, const FormulaTerm&) = default;
};

/// An expression in observed probabilities. Each distinct term is stored once, and the last is the
/// whole.
struct Formula {
  std::vector<FormulaTerm> terms;
};

/// Every vertex that the formula mentions, in increasing order.
std::vector<VertexId> vertices_of(const Formula& formula);

/// How to write a formula. Each pair is what goes before and after.
struct Notation {
  using Pair = std::pair<std::string_view, std::string_view>;

  std::function<std::string(VertexId)> name;
  std::string_view bar = " | ";
  std::string_view times = " ";
  Pair sum = {"Σ_{", "} "};
  Pair brackets = {"[", "]"};
  Pair label = {"q", ""};
  /// Absent, a ratio is written with a slash.
  std::string_view fraction = {};
};

/// Names as structure text spells them. `names` must outlive the result.
Notation plain_notation(const Names& names);

/// A formula in writing. A long one refers to its repeated parts as q1, q2 and so on.
struct WrittenFormula {
  std::string expression;
  /// Each part's name with its arguments, and its expression.
  std::vector<std::pair<std::string, std::string>> parts;
};

/// A summed variable takes a prime if its name is in use.
WrittenFormula write_formula(const Formula& formula, const Notation& notation);

/// On one line: the expression, then "where" and its parts.
std::string format_formula(const Formula& formula, const Notation& notation);

}  // namespace hyperdo
