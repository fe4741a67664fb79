#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/analysis/estimate.hpp"
#include "hyperdo/core/lists.hpp"

namespace hyperdo {

/// A code for each column of a SparseTable, or kMissingCode. As a string, it hashes and compares.
using CellKey = std::u16string;

/// The joint counts of some variables, over the settings that complete rows show.
class SparseTable {
 public:
  /// `rows` has a column for each of the model's variables, and `variables` are in increasing
  /// order. Throws NoAnswerError for an incomplete row that no complete one agrees with.
  SparseTable(const Model& labels, const Rows& rows, std::vector<VertexId> variables,
              const Progress& progress);

  std::span<const CellKey> cells() const { return cells_; }
  std::size_t column_of(VertexId variable) const;
  /// A key with these settings, and all else missing.
  CellKey key_of(std::span<const Setting> settings) const;
  /// "a=yes, b=no" for a message.
  std::string describe_key(const CellKey& key) const;

  /// Each cell's count, from a weight for each row. Incomplete rows are shared among the cells that
  /// agree with them, by EM from `start` or else from the complete rows.
  std::vector<double> counts(std::span<const double> weights, std::span<const double> start,
                             const Progress& progress) const;

  /// Appends the cells without rows that one of `changes` makes of a cell with some. `counts`
  /// leaves them out.
  void add_empty_cells(std::span<const Setting> changes);

 private:
  void link(const std::vector<CellKey>& incomplete, const Progress& progress);

  const Model& labels_;
  std::vector<VertexId> variables_;
  std::vector<CellKey> cells_;
  std::size_t empty_count_ = 0;
  /// By row: its cell or, after the cells, its position in `agreeing_`.
  std::vector<std::size_t> places_;
  /// For each distinct incomplete row, the cells that agree with it.
  Lists<std::size_t> agreeing_;
};

}  // namespace hyperdo
