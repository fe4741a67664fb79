#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// The numbers of a hyperedge whose head x holds measurements. With u the measurements in its tail
/// and c the categories there, its potential is exp(-x'Kx/2 + x'(h[c] + Bu)). A component's K, B
/// and h are the sums of its hyperedges'. The spans lie in this order in `Potential::table`.
struct GaussianTerm {
  /// K, row-major over the head twice, and symmetric.
  std::span<const double> precision;
  /// B, row-major over the head and then u.
  std::span<const double> slopes;
  /// h, row-major over the states of c and then the head.
  std::span<const double> intercepts;
};

GaussianTerm gaussian_term(const Model& model, HyperedgeId edge);

/// effect = intercepts[c] + slopes · u + normal noise, where u are the measurements among the
/// causes and c the categories. The variance may be 0. Throws InputError if it is less.
Potential linear_mechanism(VertexId effect, std::vector<VertexId> causes,
                           std::span<const double> slopes, std::span<const double> intercepts,
                           double variance);

/// Those of `variables` that are measurements, or categories, in the same order.
std::vector<VertexId> measurements_among(const Model& model, std::span<const VertexId> variables);
std::vector<VertexId> categories_among(const Model& model, std::span<const VertexId> variables);

/// The distribution of the categories, on which no measurement acts. Each measurement keeps its id
/// as a category of one state.
Model categorical_part(const Model& model);

/// Throws InputError, which names a measurement and says that `task` takes only categories.
void require_categories(const Model& model, std::string_view task);

}  // namespace hyperdo
