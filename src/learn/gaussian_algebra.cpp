#include "learn/gaussian_algebra.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace hyperdo::measured {
namespace {

/// Eigen's matrices are column-major, so this is the transpose.
Eigen::Map<Eigen::MatrixXd> flipped(Matrix& a) {
  return {a.cells.data(), static_cast<Eigen::Index>(a.columns), static_cast<Eigen::Index>(a.rows)};
}

Eigen::Map<const Eigen::MatrixXd> flipped(const Matrix& a) {
  return {a.cells.data(), static_cast<Eigen::Index>(a.columns), static_cast<Eigen::Index>(a.rows)};
}

using Cholesky = Eigen::LLT<Eigen::MatrixXd>;

bool is_definite(const Cholesky& factor) {
  return factor.info() == Eigen::Success && factor.matrixLLT().diagonal().allFinite();
}

}  // namespace

Matrix Matrix::part(std::span<const std::size_t> of_rows,
                    std::span<const std::size_t> of_columns) const {
  Matrix some(of_rows.size(), of_columns.size());
  for (std::size_t i = 0; i < some.rows; ++i) {
    for (std::size_t j = 0; j < some.columns; ++j) some(i, j) = (*this)(of_rows[i], of_columns[j]);
  }
  return some;
}

Matrix transposed(const Matrix& a) {
  Matrix result(a.columns, a.rows);
  flipped(result) = flipped(a).transpose();
  return result;
}

Matrix times_transposed(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows, b.rows);
  if (a.columns > 0) flipped(result).noalias() = flipped(b).transpose() * flipped(a);
  return result;
}

std::optional<Matrix> inverse_root(const Matrix& a) {
  constexpr Eigen::Index kPanel = 48;
  const Cholesky factor(flipped(a).transpose());
  if (!is_definite(factor)) return std::nullopt;
  Matrix root(a.rows, a.rows);
  auto lower = flipped(root);
  lower.setIdentity();
  // A panel at a time, so that the zeros above it take no work.
  for (Eigen::Index first = 0; first < lower.rows(); first += kPanel) {
    const Eigen::Index rest = lower.rows() - first;
    factor.matrixLLT()
        .bottomRightCorner(rest, rest)
        .triangularView<Eigen::Lower>()
        .solveInPlace(lower.block(first, first, rest, std::min(rest, kPanel)));
  }
  return root;
}

std::optional<std::vector<double>> solved(const Matrix& a, std::vector<double> right) {
  const Cholesky factor(flipped(a).transpose());
  if (!is_definite(factor)) return std::nullopt;
  Eigen::Map<Eigen::MatrixXd> column(right.data(), factor.rows(), 1);
  factor.solveInPlace(column);
  return right;
}

double log_determinant(const Matrix& root) {
  double sum = 0;
  for (std::size_t i = 0; i < root.rows; ++i) sum += std::log(root(i, i));
  return sum;
}

bool Regression::add(std::size_t target) {
  constexpr double kRounding = 1e-12;
  const std::size_t count = columns_.size();
  factor_.resize((count + 1) * (count + 2) / 2);
  const auto row = [&](std::size_t i) {
    return std::span(factor_).subspan(i * (i + 1) / 2, i + 1);
  };
  const std::span<double> last = row(count);
  for (std::size_t i = 0; i < count; ++i) {
    last[i] = (products_(target, columns_[i]) - dot(last.first(i), row(i))) / row(i)[i];
  }
  residual_squares_ = products_(target, target) - dot(last.first(count), last);

  // Rounding grows with the terms that cancel, which may be far larger than the target.
  double squares = products_(target, target);
  slopes_.assign(last.begin(), last.end() - 1);
  for (std::size_t i = count; i-- > 0;) {
    const double slope = slopes_[i] /= row(i)[i];
    add_multiple(slopes_, -slope, row(i).first(i));
    squares += slope * slope * products_(columns_[i], columns_[i]);
  }
  if (!(residual_squares_ > kRounding * squares)) return false;
  last[count] = std::sqrt(residual_squares_);
  columns_.push_back(target);
  return true;
}

bool Regression::fit(std::span<const std::size_t> predictors, std::size_t target) {
  columns_.erase(std::ranges::mismatch(columns_, predictors).in1, columns_.end());
  for (const std::size_t column : predictors.subspan(columns_.size())) add(column);
  return add(target);
}

Indices Regression::explaining(std::size_t target) const {
  Indices found;
  for (std::size_t i = 0; i < slopes_.size(); ++i) {
    const double squares = slopes_[i] * slopes_[i] * products_(columns_[i], columns_[i]);
    if (squares > 1e-10 * products_(target, target)) found.push_back(columns_[i]);
  }
  return found;
}

}  // namespace hyperdo::measured
