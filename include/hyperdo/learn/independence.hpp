#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/source.hpp"
#include "hyperdo/graph/separation.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/family.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

struct IndependenceTest {
  /// G², the likelihood-ratio statistic, or for two measurements the square of Fisher's z.
  double statistic = 0;
  /// (rows - 1)(columns - 1), summed over the strata, counting only those that hold data.
  double df = 0;
  /// The natural log of the p-value, which is approximate. It allows for sparse strata, where G² is
  /// far from chi-squared, and tends to `log_chi_squared_tail(statistic, df)` as counts grow.
  double log_p_value = 0;
  /// The weight of the rows that have all of the test's cells.
  double rows = 0;

  /// False if no stratum shows both variables varying, so that the data could not have disagreed.
  bool is_informative() const { return df > 0; }
};

/// Tests whether two categories are independent, given others. Rows that lack one of these cells
/// are left out. `weights`, unless empty, replace the rows' own. Weights are counts: with
/// fractions, the p-value makes no allowance for sparse strata.
IndependenceTest test_independence(const Rows& rows, std::size_t first, std::size_t second,
                                   std::span<const std::size_t> given = {},
                                   std::span<const double> weights = {});

/// The most observed variables in a structure that is checked against data.
inline constexpr std::size_t kMostCheckedVariables = 2'000;

struct DataCheckOptions {
  /// The accepted chance of rejecting any statement when all are true.
  double alpha = 0.05;
  /// A column of counts.
  std::optional<std::string> weight = {};
  /// A column that names each row's intervened variables; see `intervened_in`.
  std::optional<std::string> intervened = {};
  Family family = Family::kCategorical;
  /// A model's variables, in the structure's order. If there are any, they say which columns are
  /// measurements or bins, in place of `family`.
  std::vector<Variable> variables = {};
  Progress progress = {};
};

struct TestedStatement {
  Independence statement;
  IndependenceTest test;
  /// After Holm's correction for the number of informative tests.
  double log_adjusted_p_value = 0;
  bool is_rejected = false;
};

struct DataReport {
  Structure structure;
  /// By increasing p-value, with the uninformative ones last.
  std::vector<TestedStatement> tests = {};
  double alpha = 0;
  /// The weight of all rows.
  double rows = 0;
  bool has_missing_cells = false;
  bool has_interventions = false;
  bool has_measurements = false;
};

/// Tests each pair of observed variables that observed variables can separate, given a minimal
/// separator. Rows under different interventions are different strata, and those under which the
/// statement need not hold are left out. Two measurements take Fisher's z, and a measurement and a
/// category an F test. Throws InputError for weights that are not whole numbers, for measurements
/// that are constant or collinear or act on a category, and LimitError past
/// `kMostCheckedVariables`.
DataReport check(const Structure& structure, const DataSource& data,
                 const DataCheckOptions& options = {});

}  // namespace hyperdo
