#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

/// The sparse linear algebra of the Gaussian engine.
namespace hyperdo {

/// Several vectors side by side, row-major, so that one pass over a sparse matrix serves them all.
struct Panel {
  /// The width at which solves are quickest.
  static constexpr std::size_t kWidth = 16;

  Panel() = default;
  Panel(std::size_t rows, std::size_t columns) : width(columns), values(rows * columns) {}

  double* operator[](std::size_t row) { return values.data() + row * width; }
  const double* operator[](std::size_t row) const { return values.data() + row * width; }

  std::size_t width = 0;
  std::vector<double> values;
};

/// to += multiple * from, for two different rows of panels.
template <class Width>
void add_multiple(double* __restrict to, double multiple, const double* __restrict from,
                  Width width) {
  for (std::size_t k = 0; k < width; ++k) to[k] += multiple * from[k];
}

/// A symmetric matrix is a list of entries from either triangle, in which repeats add up.
struct SparseEntry {
  std::uint32_t row;
  std::uint32_t column;
  double value;

  friend bool operator==(const SparseEntry&, const SparseEntry&) = default;
};

/// The rows in an order of elimination that keeps the factor sparse (approximate minimum degree).
std::vector<std::uint32_t> fill_reducing_order(std::size_t size,
                                               std::span<const SparseEntry> entries);

/// L D L' of a symmetric matrix, with its rows eliminated as they are numbered.
class SparseFactor {
 public:
  /// Only counts. The cost is infinite if the factor would take more than `most_bytes`.
  SparseFactor(std::size_t size, std::span<const SparseEntry> entries, double most_bytes);
  SparseFactor(const SparseFactor&) = delete;
  SparseFactor& operator=(const SparseFactor&) = delete;
  ~SparseFactor();

  /// `largest_table` is the number of entries in L and D.
  const Cost& cost() const { return cost_; }
  /// Factorises when first called, from any thread, and returns D. The rest need this first, and
  /// pivots that are not zero. Those after a zero mean nothing.
  std::span<const double> pivots() const;

  /// Of the determinant's size. It is not finite if a pivot is zero.
  double log_determinant() const;

  /// Multiply rows of `width` numbers, in place, by the inverse of L, of L', or of the matrix.
  void solve_lower(double* rows, std::size_t width) const;
  void solve_upper(double* rows, std::size_t width) const;
  void solve(Panel& panel) const;
  /// In about the time of the factorisation, by Takahashi's recurrences.
  std::vector<double> inverse_diagonal() const;

 private:
  struct Numbers;

  Cost cost_;
  std::unique_ptr<Numbers> numbers_;
};

/// Adds the cost of something that is stored beside what `total` counts.
void add_cost(Cost& total, const Cost& more);

/// Throws LimitError, which says that `what` needs too much and suggests `remedy`.
void require_memory(double bytes, const QueryOptions& options, std::string_view what,
                    std::string_view remedy);

}  // namespace hyperdo
