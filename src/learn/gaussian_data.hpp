#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "data/moments.hpp"
#include "learn/gaussian_algebra.hpp"
#include "learn/tally.hpp"

namespace hyperdo::measured {

/// The deviance needs the products of all pairs of measurements. Up to the first number they are
/// summed for it, and up to the second it is found if the fit sums them anyway.
inline constexpr std::size_t kMostForAllProducts = 200;
inline constexpr std::size_t kMostForDeviance = 1000;
/// A pass over fewer cells does not repay the threads.
inline constexpr std::size_t kFewestSharedCells = 500'000;

/// A table with measurements. A *cell* is what a row says of the categories and of its regime.
struct MixedData {
  /// Throws InputError for a column that is empty or constant, a measurement that acts on a
  /// category, or a variable that a row sets to no value.
  MixedData(const Structure& structure, const DataSource& source, const FitOptions& options);

  bool is_measurement(VertexId v) const { return variables[v].is_measurement; }
  std::size_t regime_of(std::size_t cell) const {
    return regimes.size() > 1 ? cells.columns.back()[cell] : 0;
  }
  bool has_fractional_weights() const;
  bool is_set(VertexId v, std::size_t regime) const;
  bool lacks(std::size_t row, VertexId v) const;
  /// False only if no row lacks it. It reads no rows.
  bool may_lack(VertexId v) const;
  /// The cell with these codes in the `keys` columns, which is added, with no weight, if it is new.
  std::size_t cell_with(const std::vector<Code>& codes);
  /// The cells as the data of a fit to `graph`, in which each measurement has one state.
  FitData categories(const Hypergraph& graph) const;

  std::vector<Variable> variables;
  Regimes regimes;
  /// A column for each variable, and then any of regimes.
  std::shared_ptr<const Rows> rows;
  double weight = 0;

  /// The measurements' columns; and by variable, a measurement's place among them.
  Indices measurements;
  Indices places;
  /// By place. The fit works in standard deviations from these means.
  std::vector<MeasuredCells> spreads;
  /// Of all measurements and rows, where that was quick and no value is missing.
  std::optional<Moments> moments;

  /// The other columns.
  Indices keys;
  /// With the columns of `rows`. A measurement's code is 0.
  Rows cells;
  /// Any cell, for a row of no weight.
  Indices cell_of_row;

 private:
  void measure_spreads();
  void group_rows();

  std::map<std::vector<Code>, std::size_t> known_cells_;
};

}  // namespace hyperdo::measured
