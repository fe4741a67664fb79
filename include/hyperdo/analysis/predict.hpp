#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/data/source.hpp"
#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

struct PredictOptions {
  /// Each is predicted from the row's other cells; its own is not looked at.
  std::vector<VertexId> targets = {};
  /// Whether to give the table's variables back, with each row's missing cells in their jointly
  /// most probable states or at their means. Variables without a column are summed out.
  bool impute = false;
  /// A column of counts or weights, for the total.
  std::optional<std::string> weight = {};
  /// A column that names each row's intervened variables; see `intervened_in`.
  std::optional<std::string> intervened = {};
  QueryOptions query = {};
  /// These hold in every row, as in `Conditions`.
  std::vector<Shift> shifts = {};
  std::vector<Potential> policy = {};
};

/// A column of states of `variable` or, without one, of numbers. Where there is no answer a cell is
/// kMissingCode or NaN.
struct PredictedColumn {
  std::string name;
  std::optional<VertexId> variable = {};
  std::vector<Code> states = {};
  std::vector<double> numbers = {};
  /// Whether the numbers include the table's own cells, which must not be rounded.
  bool has_cells = false;
};

/// Consecutive rows of the result. The columns are the imputed variables; for each target X,
/// "X_predicted" and a "P(X=state)" for each state, or a measurement's "X_sd"; and
/// "log_likelihood".
struct Predictions {
  std::size_t size = 0;
  std::vector<PredictedColumn> columns = {};
};

using PredictionSink = std::function<void(const Predictions& chunk)>;

/// How many rows are of some kind, and the first of them, counting from 1.
struct RowCount {
  std::size_t count = 0;
  std::size_t first = 0;
};

struct PredictionSummary {
  std::size_t rows = 0;
  /// The weighted sum over the rows. NaN if some row is undetermined.
  double log_likelihood = 0;
  /// Rows of probability zero.
  RowCount impossible = {};
  /// For a fitted model, rows whose cells show parents in a setting for which it had no data.
  RowCount unsupported = {};
  /// The variables, other than targets, that the table has no column for.
  std::vector<VertexId> unobserved = {};
  /// Rows that lack an answer, since it needs a measurement's mean under such a setting.
  RowCount undetermined = {};
};

/// Passes a result for every row to the sink, in order. A row's log-likelihood is that of its
/// cells under its intervention (equation 7), with what is missing summed out. Nothing is
/// predicted or imputed from cells that are impossible together, and a target is not predicted in
/// a row that sets it.
///
/// All the table is checked before the sink is called. If its codes need more than a sixteenth of
/// the memory limit, it is then read again rather than kept.
PredictionSummary predict(const Engine& engine, const DataSource& data,
                          const PredictOptions& options, const PredictionSink& sink);

}  // namespace hyperdo
