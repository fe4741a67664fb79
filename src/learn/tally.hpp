#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hyperdo/data/rows.hpp"
#include "hyperdo/learn/fit.hpp"
#include "learn/design.hpp"

namespace hyperdo {

/// All that a fit needs of the data.
struct Tally {
  /// For each component, the complete rows over its `family_columns`.
  std::vector<Rows> families;
  /// The other rows, whole. A hidden variable is a column of missing cells.
  Rows incomplete;
};

struct FitData {
  std::vector<Variable> variables;
  Regimes regimes;
  Tally tally;
  /// Every distinct row. With no bootstrap and no column of interventions, it may have only their
  /// weights, and is absent past a million.
  std::optional<Rows> distinct;
  double rows = 0;
  bool has_fractional_weights = false;
};

/// A column for each variable, and then any of interventions.
Selection selection_for(const Structure& structure, const FitOptions& options);

/// Throws InputError unless the rows' total weight is positive and finite.
void require_some_rows(double weight);

/// The distinct rows of the columns that a fit reads, so that a pipe can serve several fits. They
/// bring their own weights, and so have no column of those.
DataSource counted_for_fit(const Structure& structure, const DataSource& source,
                           const FitOptions& options);

/// Reads the data once. Complete rows are counted as they come, and not kept.
FitData read_fit_data(const Structure& structure, const Hypergraph& graph, const DataSource& source,
                      const FitOptions& options);

/// The tally of whole rows, in their final codes, under other weights.
Tally tally_of(const Hypergraph& graph, const Regimes& regimes, const Rows& rows,
               std::span<const double> weights);
inline Tally tally_of(const Design& design, const Rows& rows, std::span<const double> weights) {
  return tally_of(design.uniform.graph(), design.regimes, rows, weights);
}

}  // namespace hyperdo
