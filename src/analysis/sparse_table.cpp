#include "analysis/sparse_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {

SparseTable::SparseTable(const Model& labels, const Rows& rows, std::vector<VertexId> variables,
                         const Progress& progress)
    : labels_(labels), variables_(std::move(variables)), places_(rows.size) {
  std::unordered_map<CellKey, std::size_t> positions;
  std::vector<CellKey> incomplete;
  std::vector<bool> is_incomplete(rows.size);
  CellKey key = key_of({});
  for (std::size_t row = 0; row < rows.size; ++row) {
    for (std::size_t i = 0; i < key.size(); ++i) key[i] = rows.columns[variables_[i]][row];
    is_incomplete[row] = key.find(kMissingCode) != CellKey::npos;
    std::vector<CellKey>& list = is_incomplete[row] ? incomplete : cells_;
    const auto [entry, is_new] = positions.try_emplace(key, list.size());
    if (is_new) list.push_back(key);
    places_[row] = entry->second;
  }
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (is_incomplete[row]) places_[row] += cells_.size();
  }
  if (cells_.empty()) {
    throw NoAnswerError(fmt::format("no row has all of {}, which the formula needs together",
                                    listed(labels.graph().names(), variables_)));
  }
  link(incomplete, progress);
}

void SparseTable::link(const std::vector<CellKey>& incomplete, const Progress& progress) {
  // A pattern is kMissingCode, which is all ones, where cells are missing, and zero elsewhere.
  std::map<CellKey, std::unordered_map<CellKey, std::size_t>> by_pattern;
  for (std::size_t i = 0; i < incomplete.size(); ++i) {
    CellKey pattern = incomplete[i];
    std::ranges::replace_if(
        pattern, [](Code code) { return code != kMissingCode; }, 0);
    by_pattern[pattern][incomplete[i]] = i;
  }
  std::vector<std::vector<std::size_t>> lists(incomplete.size());
  Reporter reporter(progress, "matching incomplete rows");
  double done = 0;
  CellKey key = key_of({});
  for (const auto& [pattern, members] : by_pattern) {
    reporter.report(done++ / static_cast<double>(by_pattern.size()));
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      for (std::size_t i = 0; i < key.size(); ++i) key[i] = cells_[cell][i] | pattern[i];
      const auto found = members.find(key);
      if (found != members.end()) lists[found->second].push_back(cell);
    }
    for (const auto& [shown, position] : members) {
      if (!lists[position].empty()) continue;
      throw NoAnswerError(fmt::format(
          "some rows show only {}, and no complete row agrees with them, so the data say nothing "
          "of their missing cells. Merge rare states, or fit a model, which can extrapolate",
          describe_key(shown)));
    }
  }
  for (const std::vector<std::size_t>& list : lists) agreeing_.push_back(list);
}

void SparseTable::add_empty_cells(std::span<const Setting> changes) {
  std::unordered_set<CellKey> known(cells_.begin(), cells_.end());
  for (std::size_t cell = 0, filled = cells_.size() - empty_count_; cell < filled; ++cell) {
    for (const auto& [variable, state, value] : changes) {
      CellKey key = cells_[cell];
      key[column_of(variable)] = static_cast<Code>(state);
      if (!known.insert(key).second) continue;
      cells_.push_back(std::move(key));
      ++empty_count_;
    }
  }
}

std::size_t SparseTable::column_of(VertexId variable) const {
  return std::lower_bound(variables_.begin(), variables_.end(), variable) - variables_.begin();
}

CellKey SparseTable::key_of(std::span<const Setting> settings) const {
  CellKey key(variables_.size(), kMissingCode);
  for (const auto& [variable, state, value] : settings) {
    key[column_of(variable)] = static_cast<Code>(state);
  }
  return key;
}

std::string SparseTable::describe_key(const CellKey& key) const {
  std::vector<Setting> settings;
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (key[i] != kMissingCode) settings.push_back({variables_[i], StateId(key[i])});
  }
  return describe(labels_, settings);
}

std::vector<double> SparseTable::counts(std::span<const double> weights,
                                        std::span<const double> start,
                                        const Progress& progress) const {
  constexpr std::size_t kMostIterations = 100'000;
  constexpr double kSettled = 1e-8;
  const std::size_t filled = cells_.size() - empty_count_;
  std::vector<double> totals(filled + agreeing_.size());
  for (std::size_t row = 0; row < places_.size(); ++row) totals[places_[row]] += weights[row];
  if (agreeing_.size() == 0) return totals;

  const std::span<const double> complete(totals.data(), filled);
  const double tolerance = kSettled * std::accumulate(totals.begin(), totals.end(), 0.0);
  if (start.empty()) start = complete;
  std::vector<double> current(start.begin(), start.end());
  std::vector<double> next;
  Reporter reporter(progress, "sharing out incomplete rows");
  for (std::size_t iteration = 0; iteration < kMostIterations; ++iteration) {
    reporter.report(static_cast<double>(iteration) / kMostIterations);
    next.assign(complete.begin(), complete.end());
    for (std::size_t i = 0; i < agreeing_.size(); ++i) {
      double mass = 0;
      for (const std::size_t cell : agreeing_[i]) mass += current[cell];
      const double scale = totals[filled + i] / mass;
      for (const std::size_t cell : agreeing_[i]) next[cell] += current[cell] * scale;
    }
    std::swap(current, next);
    const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
    if (std::ranges::equal(current, next, is_close)) return current;
  }
  throw NoAnswerError("too few rows are complete for EM to settle the counts; fit a model instead");
}

}  // namespace hyperdo
