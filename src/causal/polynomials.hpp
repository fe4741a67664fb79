#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "table/wide.hpp"

namespace hyperdo {

/// A table whose entries are polynomials with coefficients that are not negative.
template <class Number>
struct PolynomialTable {
  std::vector<VertexId> scope;
  /// The coefficients in each entry, from the constant up.
  std::size_t width = 1;
  /// Row-major over the scope, and then the coefficients.
  std::vector<Number> values = {};
};

/// Thrown when a double overflows or underflows, so that the work can be done again in Wide.
struct OutOfDoubleRange {};

/// Multiplies the tables and sums out all variables but `kept`, by elimination. The result is the
/// product of the tables returned, of which only the first has no variables. Throws LimitError,
/// before any work, past the memory limit.
template <class Number>
std::vector<PolynomialTable<Number>> sum_of_products(const Model& model,
                                                     std::vector<PolynomialTable<Number>> tables,
                                                     std::span<const VertexId> kept,
                                                     const QueryOptions& options);

}  // namespace hyperdo
