#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learn/gaussian_maximum.hpp"

namespace hyperdo::measured {

/// The complete rows' sums, with what the others are expected to add.
struct Expected {
  Sums sums;
  std::vector<double> cell_weights;
  /// Of the incomplete rows' measurements, given their categories, on the scale of `Likelihood`.
  double log_likelihood = 0;
};

/// The rows of one regime that lack a measurement, or a category that acts on one.
class IncompleteRows {
 public:
  /// Adds a cell to `data` for each way to fill in those `parents`, which are categories. Throws
  /// LimitError if there are too many.
  IncompleteRows(MixedData& data, const Indices& rows, std::span<const VertexId> parents);

  bool lacks_categories() const { return batch_.sources.size() + 1 > starts_.size(); }
  /// The estimated time of `add_to`.
  double cycles(const MixedData& data) const;

  /// The E-step. `weights` are those of all the table's rows. If categories are lacking,
  /// `cell_logs` are the cells' log probabilities.
  void add_to(Expected& expected, const Layout& layout, const MixedData& data,
              std::span<const Maximum> fits, std::span<const double> weights,
              std::span<const double> cell_logs, const Progress& progress) const;

 private:
  /// Rows that lack the same measurements.
  struct Pattern {
    Indices places;
    std::size_t row_count = 0;
  };

  Batch completions(MixedData& data, const Indices& rows, std::span<const VertexId> parents);

  std::vector<Pattern> patterns_;
  /// Where each row's completions start in the batch, in the order of the patterns.
  Indices starts_;
  Batch batch_;
};

}  // namespace hyperdo::measured
