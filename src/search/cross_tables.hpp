#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/data/rows.hpp"

namespace hyperdo::search {

/// Counts many small dense contingency tables from the same rows, on several threads at once.
class CrossTables {
 public:
  static constexpr std::size_t kMostCells = 0xFFFE;

  /// `rows` must outlive it.
  explicit CrossTables(const Rows& rows);

  /// How many of a column's states occur.
  std::size_t states_seen(std::size_t column) const { return columns_[column].states_seen; }

  /// Fills the row-major table of two or more columns, from the rows that have all their cells.
  void count(std::span<const std::size_t> axes, std::span<double> table) const;

 private:
  struct Column {
    std::size_t states_seen = 0;
    bool has_missing = false;
    /// For each state, a bit set of its rows and their number. Empty if no table would use them.
    std::vector<std::uint64_t> bits;
    std::vector<std::size_t> sizes;
  };

  Column summarise(std::span<const Code> codes, std::size_t states) const;
  /// Counts within the `size` rows of `mask`. `scratch` has room for a bit set for each axis.
  void count_bits(std::span<const std::size_t> axes, const std::uint64_t* mask, std::size_t size,
                  std::uint64_t* scratch, std::span<double> table) const;
  /// The cells of the rows from `start` on, or `spare` for a row that lacks a code.
  void find_cells(std::span<const std::size_t> axes, std::size_t start, Code spare,
                  std::span<Code> cells) const;
  void count_rows(std::span<const std::size_t> axes, std::span<double> table) const;

  const Rows& rows_;
  std::size_t words_;
  std::vector<Column> columns_;
};

}  // namespace hyperdo::search
