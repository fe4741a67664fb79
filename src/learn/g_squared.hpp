#pragma once

#include <cstddef>
#include <span>

namespace hyperdo {

/// A sum of G² over 2 x 2 tables, with its distribution under independence given their margins.
///
/// A table with a small expected count adds the exact first three cumulants of its G², from the
/// hypergeometric distribution. Any other adds those of a chi-squared variable with Williams's
/// correction. The p-value is the tail of the shifted, scaled chi-squared that matches the sums.
class GSquared {
 public:
  /// Adds the table with the rows (a, b) and (c, d).
  void add(double a, double b, double c, double d);

  /// Adds a row of a two-way table, and then adds it to `above`, the sum of the rows before.
  ///
  /// That table's G² is the sum over 2 x 2 tables, one for each cell, that set the cell's row
  /// against the rows above and its column against the columns to the left (Lancaster's partition).
  /// Under independence each of those is hypergeometric given its own margins.
  void add_row(std::span<const double> row, std::span<double> above);

  double statistic() const { return statistic_; }
  double log_p_value() const;

 private:
  struct Margins;

  void add_sparse(const Margins& margins, std::size_t seen, double observed);
  void add_dense(const Margins& margins, double observed);

  double statistic_ = 0;
  double mean_ = 0;
  double variance_ = 0;
  double third_cumulant_ = 0;
  /// The log of the chance that every table is as extreme as it is, which the p-value cannot be
  /// below. It matters where a few tiny tables make the distribution too lumpy for a smooth tail.
  double log_floor_ = 0;
};

}  // namespace hyperdo
