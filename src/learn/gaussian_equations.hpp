#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learn/gaussian_likelihood.hpp"

namespace hyperdo::measured {

/// A contrast's column that, in a member's rows, is a sum of multiples of earlier ones.
struct Alias {
  std::size_t column;
  Indices others;
  std::vector<double> multiples;
};

/// Adds the member's contrasts to an empty regression, and returns those that it does not keep.
std::vector<Alias> add_contrasts(const Component& component, std::size_t member,
                                 Regression& regression);

/// What the rows let one member depend on.
struct Equation {
  /// False if every row sets it. It then has nothing below.
  bool responds = false;
  /// Its predictors without aliases, and any neighbours that never respond.
  Indices given = {};
  /// The other neighbours.
  Indices neighbours = {};
  std::vector<Alias> aliases = {};
};

/// One for each member. Throws InputError, naming the variables, if they are collinear or the rows
/// are too few to ensure that the likelihood has a maximum.
std::vector<Equation> equations_of(const MixedData& data, const Component& component,
                                   std::span<const Arm> arms);

std::vector<Entry> free_entries(std::span<const Equation> equations);

}  // namespace hyperdo::measured
