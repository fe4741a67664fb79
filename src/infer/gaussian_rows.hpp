#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// Conditions one normal distribution on many rows, by its dense precision. A row factorises only
/// the block of its unseen variables, so a new pattern of missing cells needs no plan.
class DenseRows {
 public:
  /// Whether that is quicker than a sparse system for each row.
  static bool suits(std::size_t variable_count, std::size_t row_count);

  /// `joint` has one part, and its targets are sorted and hold the rows' columns. Nothing if some
  /// follow so nearly from the others that rounding would show.
  static std::optional<DenseRows> of(Mixture joint);

  /// Fills in the row's part of `answers`. False if it has too many unseen variables, or is so far
  /// out that the numbers overflow.
  bool answer(const EvidenceRows& rows, std::size_t row, RowMarginals& answers) const;

 private:
  std::size_t position(VertexId variable) const;

  std::vector<VertexId> variables_;
  std::vector<double> means_;
  std::vector<double> precision_;
  /// Of the density at the means, with the shared evidence.
  double log_peak_ = 0;
};

}  // namespace hyperdo
