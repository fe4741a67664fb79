#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/likelihood.hpp"

namespace hyperdo {

/// Rows under one intervention, with the variables' columns only.
struct RowsUnder {
  std::size_t regime;
  std::vector<Setting> intervention;
  Rows rows;
  /// Where they were among all rows.
  std::vector<std::size_t> sources = {};
};

/// `rows` have weights. Throws InputError if an intervened variable's cell is missing.
std::vector<RowsUnder> rows_by_setting(const Design& design, const Rows& rows);

/// The E-step of EM: what incomplete rows are expected to add to each component's statistics, given
/// the model's tables. Cells are taken to be missing at random.
struct EStep {
  /// Returns the rows' log-likelihood, which means nothing if a component has a pseudo-likelihood.
  std::function<double(const Tables& tables, std::span<Statistics> statistics)> add_to;
  /// The estimated time of one call.
  double cycles = 0;
};

/// It refers to `design`. Throws InputError if an intervened variable's cell is missing, and
/// LimitError if the rows cannot be completed exactly.
EStep expectation_of(const Design& design, const Rows& incomplete, const Progress& progress);

}  // namespace hyperdo
