#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/sparse_table.hpp"
#include "hyperdo/graph/formula.hpp"

namespace hyperdo {

/// A formula's arithmetic on a table's counts. The settings with data are found once, so that each
/// bootstrap replicate only runs down a list.
class FormulaTape {
 public:
  /// Adds `left` times or over `right` to `out`. Value 0 is one, and the counts follow it.
  struct Step {
    std::uint32_t out;
    std::uint32_t left;
    std::uint32_t right;
    bool divides;
  };

  /// For the expected number of `events`, which are on the formula's one subject. `settings` hold
  /// all that it is given. Throws NoAnswerError if it needs a stratum without rows, and LimitError
  /// if it sums over too many settings.
  FormulaTape(const Formula& formula, const SparseTable& table, std::span<const Setting> settings,
              std::span<const Setting> events, const Progress& progress);

  double run(std::span<const double> counts) const;

 private:
  std::vector<Step> steps_;
  /// The last is the result.
  std::size_t value_count_ = 0;
};

}  // namespace hyperdo
