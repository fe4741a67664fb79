#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "learn/gaussian_layout.hpp"

namespace hyperdo::measured {

/// A component's sums over the rows in which one of its sets of responders responds.
struct Arm {
  double weight = 0;
  std::size_t rows = 0;
  /// Of its columns, two by two. Empty if there are no rows.
  Matrix products = {};
};

/// By component, and then as its `responders`.
using Sums = std::vector<std::vector<Arm>>;

Sums empty_sums(const Layout& layout);

/// Whether the products of all measurements take less time than each component's own.
bool all_at_once_is_quicker(const Layout& layout, std::size_t measurements);

/// Some rows under one regime, or ways to complete them.
struct Batch {
  /// Entry i stands for the table's row `of_table[i]`, in the cell `of_cells[i]`.
  Batch(const MixedData& data, Indices of_table, const Indices& of_cells);

  std::size_t regime = 0;
  Indices sources;
  /// The measurements alone.
  std::shared_ptr<const Rows> rows;
  /// The distinct cells, and each entry's position among them.
  Indices cells;
  Indices groups;
};

/// The sums over a batch whose values are all there. It refers to its arguments.
class BatchSums {
 public:
  /// `rows` are the batch's, or a completed copy. With `needs_all`, or if that is quicker, the
  /// products of all measurements are summed at once.
  BatchSums(const Layout& layout, const MixedData& data, const Batch& batch, const Rows& rows,
            std::span<const double> weights, bool needs_all);

  /// Adds what imputed means leave out of the products: a matrix over all measurements.
  void add_covariance(const Matrix& covariance);
  void add_to(Sums& sums) const;

  /// Of the measurements that respond, as regressions with any covariance on the cell and on those
  /// that are set. Nothing if that has no maximum.
  struct Saturated {
    double log_likelihood = 0;
    double parameters = 0;
  };
  std::optional<Saturated> saturated() const;

 private:
  /// Over some measurements, and then the constant.
  Matrix products_of(const Indices& columns) const;
  void sum_by_cell();
  void add_contrasts(const Component& component, const Indices& places, Matrix& products) const;
  double nominal_cells() const;

  const Layout& layout_;
  const MixedData& data_;
  const Batch& batch_;
  const Rows& rows_;
  std::span<const double> weights_;
  std::optional<Matrix> all_;
  /// For each of the batch's cells, each measurement's sum and then the weight.
  Matrix by_cell_;
};

}  // namespace hyperdo::measured
