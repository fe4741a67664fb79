#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "infer/gaussian_system.hpp"

/// Evidence on many measurements, in sparse form.
namespace hyperdo {

/// A system's slopes once the variables without noise are replaced by their causes.
class NoisyCauses {
 public:
  /// Coefficients by row. One that cancels to rounding is dropped.
  using Combination = std::map<std::uint32_t, double>;

  explicit NoisyCauses(const GaussianSystem& system);

  bool is_exact(std::uint32_t row) const { return exact_.contains(row); }
  /// The row of B, over rows with noise.
  Combination slopes(std::uint32_t row) const;
  static void add(Combination& sum, double multiple, const Combination& terms);

 private:
  const GaussianSystem& system_;
  std::map<std::uint32_t, Combination> exact_;
};

/// Inverts the covariance of the seen rows E without forming it, or the joint precision. With
/// A = K - B and U the other rows, that inverse takes r to A_E'g, where
///
///     [ -K    A_U ] [g]   [-A_E r]
///     [ A_U'   0  ] [x] = [   0  ]
///
/// The matrix is as sparse as the structure itself, with no parents married. It is indefinite, but
/// needs no pivoting if each x follows its own g: every leading block then holds a principal
/// submatrix of A, which is block triangular and invertible.
class SaddleSolver {
 public:
  /// Only plans. The rows of `seen` have noise.
  SaddleSolver(const GaussianSystem& system, const NoisyCauses& causes,
               std::span<const std::uint32_t> seen, double most_bytes);

  /// Its determinant is the covariance's times the square of K's.
  const SparseFactor& factor() const { return *factor_; }
  /// Multiplies the panel's first rows, one for each of `seen`, by the covariance's inverse.
  void solve(Panel& panel) const;

 private:
  std::size_t seen_count_;
  std::uint32_t size_ = 0;
  /// A_E, by the matrix's row and the position in `seen`.
  std::vector<SparseEntry> coupling_;
  std::unique_ptr<const SparseFactor> factor_;
};

}  // namespace hyperdo
