#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "hyperdo/data/rows.hpp"
#include "learn/design.hpp"
#include "search/score.hpp"

namespace hyperdo::search {

/// What some families say of one missing measurement: a normal density, by its natural parameters.
struct NormalBelief {
  double draw(Random& random) const;

  double precision = 0;
  double weighted_mean = 0;
};

/// A measurement's regression on its parents, from which to draw missing cells.
class LinearFamily {
 public:
  LinearFamily() = default;
  /// Fits the rows that have its cells and did not intervene on the child.
  LinearFamily(const Rows& rows, const Regimes& regimes, VertexId child, const Parents& parents);

  /// Multiplies in the row's density for each state of a category, and rescales.
  void weigh(const Rows& rows, std::size_t row, VertexId category, std::span<double> odds) const;
  /// Multiplies in the row's density as a function of a measurement, the child or a parent.
  void weigh(const Rows& rows, std::size_t row, VertexId measurement, NormalBelief& belief) const;

 private:
  std::size_t setting(const Rows& rows, std::size_t row) const;
  /// The child less the slopes' part, without the term of the measurement `but`.
  double offset(const Rows& rows, std::size_t row, std::size_t but = SIZE_MAX) const;

  std::vector<std::size_t> categories_;
  /// The child is the last. Its factor is 1, and a parent's is minus its slope.
  std::vector<std::size_t> measurements_;
  std::vector<double> factors_;
  /// Row-major over the categories.
  std::vector<double> intercepts_;
  /// Zero if the rows show no variance.
  double precision_ = 0;
};

}  // namespace hyperdo::search
