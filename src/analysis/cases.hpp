#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "hyperdo/analysis/predict.hpp"
#include "learn/regimes.hpp"

namespace hyperdo {

/// What a row shows of a variable, if anything. Column v holds variable v's cells.
std::optional<Setting> cell_of(const Rows& rows, VertexId variable, std::size_t row);

/// Rows of one chunk that share an intervention.
struct CaseGroup {
  std::vector<Setting> intervention;
  /// Positions in the chunk.
  std::vector<std::size_t> members;
};

/// A table as evidence for a model. A source's codes have a meaning only once all of it is read, so
/// the constructor reads it through.
class Cases {
 public:
  /// The arguments must outlive this.
  Cases(const Model& model, const DataSource& source, const PredictOptions& options);

  std::size_t row_count() const { return row_count_; }
  /// The variables that have a column, in increasing order.
  const std::vector<VertexId>& observed() const { return observed_; }

  /// Visits the rows in order, a bounded number at a time. Column v holds variable v's cells.
  void for_each_chunk(
      const std::function<void(const Rows&, const std::vector<CaseGroup>&)>& visit) const;

 private:
  /// `size` rows of a source's chunk, in their final codes.
  Rows final_rows(const Rows& chunk, std::size_t start, std::size_t size) const;
  std::vector<CaseGroup> groups_in(const Rows& rows, std::size_t rows_before) const;

  const Model& model_;
  const DataSource& source_;
  Selection selection_;
  std::vector<Coding> codings_;
  Regimes regimes_;
  std::vector<VertexId> observed_;
  std::size_t row_count_ = 0;
  /// Every chunk, or none if they would take too much memory.
  std::vector<Rows> kept_;
};

}  // namespace hyperdo
