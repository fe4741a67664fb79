#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// How one column of measurements becomes a category.
struct ColumnBins {
  std::string name;
  /// So many bins of about equal weight, or fewer where values are tied. Unused if there are cuts.
  std::size_t count = 0;
  /// Increasing. A cut belongs to the bin below it.
  std::vector<double> cuts = {};
};

struct Bins {
  /// The count for every other column of numbers whose states are not declared. One with no more
  /// distinct values than this keeps them as its states.
  std::optional<std::size_t> count = {};
  std::vector<ColumnBins> columns = {};
};

/// The same table with those columns as categories, whose codings give the cuts. Declared states
/// name the bins. To find quantiles, a call holds the selected columns in memory. Throws InputError
/// for a bad count or cut, and a call does so for a name that it does not select.
DataSource binned(DataSource source, Bins bins);

}  // namespace hyperdo
