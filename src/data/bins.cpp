#include "hyperdo/data/bins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/bin_labels.hpp"
#include "data/column_reader.hpp"
#include "data/columns.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kMostBins = 1000;

void check_bin_count(std::size_t count) {
  if (count >= 2 && count <= kMostBins) return;
  throw InputError(
      fmt::format("the number of bins is {}; give 2 to {}, or a list of cuts", count, kMostBins));
}

/// A distinct value, and the weight of the rows up to and with it.
struct Level {
  double value;
  double weight;
};

std::vector<Level> levels_of(const Rows& rows, std::size_t column) {
  std::vector<Level> levels;
  levels.reserve(rows.size);
  for (std::size_t row = 0; row < rows.size; ++row) {
    const double value = rows.values[column][row] + 0.0;  // Zero has one sign.
    if (!std::isnan(value)) levels.push_back({value, rows.weight(row)});
  }
  boost::sort::pdqsort_branchless(levels.begin(), levels.end(),
                                  [](Level a, Level b) { return a.value < b.value; });
  std::size_t distinct = 0;
  double total = 0;
  for (const Level level : levels) {
    total += level.weight;
    if (distinct == 0 || levels[distinct - 1].value != level.value) ++distinct;
    levels[distinct - 1] = {level.value, total};
  }
  levels.resize(distinct);
  return levels;
}

/// A number of few digits that is at least `low` and below `high`.
double short_cut(double low, double high) {
  for (int digits = 1; digits < 17; ++digits) {
    for (const double near : {low, std::midpoint(low, high)}) {
      const double cut = number_in(fmt::format("{:.{}g}", near, digits)).value_or(high);
      if (low <= cut && cut < high) return cut;
    }
  }
  return low;
}

/// Each cut is in the gap between values that is nearest to its quantile.
std::vector<double> quantile_cuts(std::vector<Level> levels, std::size_t count) {
  // A value of no weight repeats the total before it.
  levels.erase(std::ranges::unique(levels, {}, &Level::weight).begin(), levels.end());
  if (!levels.empty() && levels.front().weight == 0) levels.erase(levels.begin());
  std::vector<double> cuts;
  for (std::size_t k = 1; k < count && levels.size() > 1; ++k) {
    const double share = levels.back().weight * static_cast<double>(k) / static_cast<double>(count);
    auto below =
        std::ranges::lower_bound(levels.begin(), levels.end() - 2, share, {}, &Level::weight);
    if (below != levels.begin() && share - below[-1].weight < below->weight - share) --below;
    const double cut = short_cut(below->value, below[1].value);
    if (cuts.empty() || cuts.back() < cut) cuts.push_back(cut);
  }
  return cuts;
}

/// One call of a binned source.
class Binner {
 public:
  Binner(const Bins& bins, const Selection& selection)
      : asked_(selection), selection_(selection), counts_(selection.columns.size()) {
    std::vector<bool> is_named(counts_.size());
    for (const ColumnBins& column : bins.columns) {
      const std::size_t i = place_of(column.name);
      if (is_named[i]) {
        throw InputError(fmt::format("bins are given twice for '{}'; keep one", column.name));
      }
      is_named[i] = true;
      ask_for_bins(i, column);
    }
    for (std::size_t i = 0; i < counts_.size() && bins.count; ++i) {
      ColumnRequest& request = selection_.columns[i];
      if (is_named[i] || !request.states.empty() || request.is_text ||
          request.kind == ColumnKind::kMeasurement) {
        continue;
      }
      request.kind = ColumnKind::kEither;
      counts_[i] = *bins.count;
    }
  }

  std::vector<Coding> read(const DataSource& source, const ChunkSink& sink,
                           const Progress& progress) const {
    if (std::ranges::count(counts_, 0) == std::ssize(counts_)) {
      return source(selection_, sink, progress);
    }
    std::vector<Coding> codings;
    const auto keep_codings = [&](const auto&... arguments) {
      return codings = source(arguments...);
    };
    Rows rows = read_rows(keep_codings, selection_, progress).rows;
    rows.values.resize(counts_.size());  // A table without rows has none.
    parallel_for(counts_.size(), [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        if (counts_[i] > 0 && codings[i].is_measurement) bin(rows, i, codings[i]);
      }
    });
    for (std::size_t i = 0; i < codings.size(); ++i) {
      if (selection_.columns[i].kind == ColumnKind::kMeasurement && counts_[i] > 0) {
        name_bins(asked_.columns[i], codings[i]);
      }
      rows.state_counts[i] = codings[i].states.size();
      codings[i].final_codes.resize(rows.state_counts[i]);
      std::iota(codings[i].final_codes.begin(), codings[i].final_codes.end(), 0);
    }
    if (std::ranges::none_of(codings, &Coding::is_measurement)) rows.values.clear();
    if (rows.size > 0) sink(rows);
    return codings;
  }

 private:
  std::size_t place_of(const std::string& name) const {
    std::vector<std::string> names;
    names.reserve(asked_.columns.size());
    for (const ColumnRequest& request : asked_.columns) names.push_back(request.name);
    try {
      return find_columns(names, {{{name}}}).columns[0].value_or(0);
    } catch (const InputError& error) {
      throw InputError(fmt::format("bins must be for a column in use, but {}", error.what()));
    }
  }

  void ask_for_bins(std::size_t i, const ColumnBins& column) {
    ColumnRequest& request = selection_.columns[i];
    if (request.kind == ColumnKind::kMeasurement || request.is_text) {
      throw InputError(
          fmt::format("'{}' cannot be a category here; give it no bins", request.name));
    }
    if (const std::vector<double> own = cuts_of(request); !own.empty()) {
      if (column.cuts.empty() ? column.count >= request.states.size() : column.cuts == own) return;
      throw InputError(fmt::format("'{}' has its bins already ({}); give it no others",
                                   request.name, listed(request.states)));
    }
    if (column.cuts.empty()) {
      request.kind = ColumnKind::kMeasurement;
      request.states.clear();
      counts_[i] = column.count;
    } else {
      request.cuts = column.cuts;
      if (request.states.empty()) request.states = bin_labels(column.cuts);
    }
  }

  void bin(Rows& rows, std::size_t i, Coding& coding) const {
    std::vector<Level> levels = levels_of(rows, i);
    std::vector<double> cuts;
    if (selection_.columns[i].kind == ColumnKind::kEither && levels.size() <= counts_[i]) {
      for (const Level& level : levels) {
        cuts.push_back(level.value);
        coding.states.push_back(plain_spelling(fmt::format("{}", level.value)));
      }
    } else {
      coding.cuts = cuts = quantile_cuts(std::move(levels), counts_[i]);
      coding.states = cuts.empty() ? std::vector<std::string>{"all"} : bin_labels(cuts);
    }
    assign_bins(std::exchange(rows.values[i], {}), cuts, rows.columns[i]);
    coding.is_measurement = false;
  }

  static void name_bins(const ColumnRequest& request, Coding& coding) {
    if (coding.cuts.empty()) {
      throw InputError(fmt::format(
          "the column '{}' has fewer than two distinct values; give it no bins", request.name));
    }
    if (request.states.empty()) return;
    check_cuts(request.name, coding.cuts, request.states.size());
    coding.states = request.states;
  }

  const Selection& asked_;
  Selection selection_;
  /// For each column, how many quantile bins it gets, or 0.
  std::vector<std::size_t> counts_;
};

}  // namespace

DataSource binned(DataSource source, Bins bins) {
  if (!bins.count && bins.columns.empty()) return source;
  if (bins.count) check_bin_count(*bins.count);
  for (ColumnBins& column : bins.columns) {
    check_bin_count(column.cuts.empty() ? column.count : column.cuts.size() + 1);
    check_cuts(column.name, column.cuts, column.cuts.size() + 1);
    for (double& cut : column.cuts) cut += 0.0;
  }
  return [source = std::move(source), bins = std::move(bins)](
             const Selection& selection, const ChunkSink& sink, const Progress& progress) {
    if (selection.columns.empty()) return source(selection, sink, progress);  // Only ids.
    return Binner(bins, selection).read(source, sink, progress);
  };
}

}  // namespace hyperdo
