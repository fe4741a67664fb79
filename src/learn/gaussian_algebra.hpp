#pragma once

#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

/// The fitting of measurements. This file has its dense linear algebra.
namespace hyperdo::measured {

using Indices = std::vector<std::size_t>;

/// Row-major.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), cells(rows * columns) {}

  double& operator()(std::size_t i, std::size_t j) { return cells[i * columns + j]; }
  double operator()(std::size_t i, std::size_t j) const { return cells[i * columns + j]; }
  std::span<double> row(std::size_t i) { return {cells.data() + i * columns, columns}; }
  std::span<const double> row(std::size_t i) const { return {cells.data() + i * columns, columns}; }
  Matrix part(std::span<const std::size_t> of_rows, std::span<const std::size_t> of_columns) const;

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> cells;
};

/// `b` may be the longer.
inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// `sum` may be the longer.
inline void add_multiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (std::size_t i = 0; i < term.size(); ++i) sum[i] += factor * term[i];
}

Matrix transposed(const Matrix& a);
/// AB'.
Matrix times_transposed(const Matrix& a, const Matrix& b);

/// The upper triangular U for which UU' is the inverse of `a`, of which only the lower triangle is
/// read. Nothing unless `a` is positive definite, as for `solved`.
std::optional<Matrix> inverse_root(const Matrix& a);
std::optional<std::vector<double>> solved(const Matrix& a, std::vector<double> right);
/// Of a triangular matrix.
double log_determinant(const Matrix& root);

/// Least squares from sums of products, by a Cholesky factor that grows a column at a time.
class Regression {
 public:
  /// `products` must outlive it.
  explicit Regression(const Matrix& products) : products_(products) {}

  /// Regresses `target` on `columns()`, and then keeps it as one of them. If they leave no more of
  /// it than rounding could, it is not kept, and this returns false.
  bool add(std::size_t target);
  /// Starts again from those of `predictors` that `add` keeps, and adds the target. The work on
  /// columns that both lists start with is not repeated.
  bool fit(std::span<const std::size_t> predictors, std::size_t target);
  void clear() { columns_.clear(); }

  const Indices& columns() const { return columns_; }
  /// Of the last target, on the columns before it.
  std::span<const double> slopes() const { return slopes_; }
  double residual_squares() const { return residual_squares_; }
  /// The columns that do more than rounding to explain the last target.
  Indices explaining(std::size_t target) const;

 private:
  const Matrix& products_;
  Indices columns_;
  /// The lower triangle, row after row.
  std::vector<double> factor_;
  std::vector<double> slopes_;
  double residual_squares_ = 0;
};

}  // namespace hyperdo::measured
