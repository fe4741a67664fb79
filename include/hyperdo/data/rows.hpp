#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hyperdo/data/values.hpp"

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
  /// Empty if no column is a measurement. Otherwise, for each column, a measurement's values, with
  /// NaN for a missing cell, or nothing. A measurement has no codes, and cannot be counted.
  std::vector<Values> values = {};
  /// In a chunk, about how many rows its whole table has, or 0 if that is unknown.
  std::size_t table_size = 0;

  bool is_measurement(std::size_t column) const {
    return !values.empty() && !values[column].empty();
  }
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
  explicit Counter(const std::vector<std::size_t>& columns);

  void add(const Rows& chunk, std::span<const double> weights = {});
  /// How many distinct rows there are at least.
  std::size_t known_distinct() const { return totals_.size(); }
  Rows finish() &&;
  /// The same rows with no columns, which is far quicker if only their weights matter.
  Rows finish_weights() &&;

 private:
  /// Where a column lies in a row's key, which is a run of 16-bit lanes, four to a word. It holds
  /// the low bits of the code, so a missing cell is all ones.
  struct Field {
    std::size_t column = 0;
    std::size_t state_count = 0;
    std::size_t lane = 0;
    int shift = 0;
    int bits = 0;
    bool may_be_missing = false;
  };
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t key = 0;  // Its position plus one; zero marks an empty slot.
  };

  void widen_for(const Rows& chunk);
  void lay_out();
  void add_by_histogram(const Rows& chunk, std::span<const double> weights);
  void add_by_hashing(const Rows& chunk, std::span<const double> weights);
  void make_room(std::size_t more_keys);
  void insert(const std::uint64_t* key, std::uint32_t hash, double weight);
  static void pack(const Rows& chunk, std::span<const Field> fields, std::size_t first_row,
                   std::span<Code> lane);

  std::vector<Field> fields_;
  std::size_t key_bits_ = 0;
  std::size_t key_words_ = 1;
  std::vector<std::uint64_t> keys_;
  std::vector<double> totals_;
  std::vector<Slot> slots_;
};

}  // namespace hyperdo
