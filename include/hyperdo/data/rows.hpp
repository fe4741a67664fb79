#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hyperdo {

/// A cell: the index of a state, or kMissingCode.
using Code = std::uint16_t;
inline constexpr Code kMissingCode = 0xFFFF;

/// Weighted rows of categories, stored by column.
struct Rows {
  std::size_t size = 0;
  std::vector<std::vector<Code>> columns = {};
  /// For each column, more than any code in it but kMissingCode.
  std::vector<std::size_t> state_counts = {};
  /// How many observations each row stands for. Empty if each stands for one.
  std::vector<double> weights = {};

  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// The distinct rows of some columns, each with its total weight: a sparse contingency table. A
/// missing cell is one more value. Rows of zero weight are left out. The result always has weights,
/// and its order depends only on the arguments. `weights`, unless empty, replace the rows' own.
Rows count(const Rows& rows, std::span<const std::size_t> columns,
           std::span<const double> weights = {});
/// The same for all columns.
Rows count(const Rows& rows);

/// `count` over a stream of chunks, whose state counts may grow, in memory that follows the number
/// of distinct rows.
class Counter {
 public:
  explicit Counter(std::vector<std::size_t> columns);

  void add(const Rows& chunk, std::span<const double> weights = {});
  /// How many distinct rows there are at least.
  std::size_t known_distinct() const { return known_distinct_; }
  Rows finish() &&;

 private:
  std::vector<std::size_t> columns_;
  Rows counted_;
  std::size_t known_distinct_ = 0;
};

}  // namespace hyperdo
