#include "learn/gaussian_products.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "data/row_parts.hpp"

namespace hyperdo {

/// The strata, and a further group for each skipped row, since a row with its own mean adds nothing
/// to any product.
struct Products::Grouping {
  double weight = 0;
  std::size_t rows = 0;
  std::size_t strata = 0;
  std::vector<double> group_weights;
  /// Deviations sum to zero, so the heaviest group's rows need not be read.
  std::size_t heaviest = 0;
  /// Each other row, and its group.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> members;

  std::mutex mutex;
  /// By column and then by group: the sum of the deviations over the root of the weight. A column's
  /// are computed when first wanted, and then never change.
  std::vector<std::vector<double>> loadings;
};

Products::Products(const Rows& rows)
    : rows_(rows), places_(rows.columns.size()), squares_(places_.size()), floors_(places_.size()) {
  std::vector<std::size_t> complete;
  for (std::size_t column = 0; column < places_.size(); ++column) {
    is_complete_.push_back(!has_missing_cells(rows, column));
    places_[column] = complete.size();
    if (is_complete_[column] && rows.is_measurement(column)) complete.push_back(column);
  }
  if (complete.empty()) return;
  moments_ = moments_of(rows, complete);
  for (std::size_t i = 0; i < complete.size(); ++i) {
    const double squares = squares_[complete[i]] = moments_.scatter[i * complete.size() + i];
    floors_[complete[i]] = rounding_floor(squares, moments_.means[i], moments_.weight);
  }
}

double Products::Within::operator()(std::size_t first, std::size_t second) const {
  const Moments& moments = owner_->moments_;
  const double all =
      moments.scatter[owner_->places_[first] * moments.means.size() + owner_->places_[second]];
  if (!grouping_) return all;
  const std::vector<double>& own = grouping_->loadings[first];
  return all -
         std::transform_reduce(own.begin(), own.end(), grouping_->loadings[second].begin(), 0.0);
}

void Products::Within::fill(std::size_t first, std::span<const std::size_t> columns,
                            std::span<double> row) const {
  const std::size_t* places = owner_->places_.data();
  const double* all = &owner_->moments_.scatter[places[first] * owner_->moments_.means.size()];
  for (const std::size_t column : columns) {
    row[column] = grouping_ ? (*this)(first, column) : all[places[column]];
  }
}

void Products::Within::fill_squares(std::span<const std::size_t> columns,
                                    std::span<double> row) const {
  for (const std::size_t column : columns) {
    row[column] = grouping_ ? (*this)(column, column) : owner_->squares_[column];
  }
}

std::shared_ptr<Products::Grouping> Products::grouping_of(const RegressionColumns& columns) const {
  constexpr std::size_t kMostBytesKept = 256'000'000;
  Key key{columns.categories, columns.skipped};
  std::ranges::sort(key.first);
  std::unique_lock lock(mutex_);
  if (const auto known = groupings_.find(key); known != groupings_.end()) return known->second;
  lock.unlock();

  RowStrata strata(rows_, {{}, key.first, key.second});
  const auto grouping = std::make_shared<Grouping>();
  std::vector<double>& weights = grouping->group_weights = std::move(strata.weights);
  grouping->weight = std::reduce(weights.begin(), weights.end());
  grouping->rows = strata.kept;
  grouping->strata = weights.size();
  for (std::size_t row = 0; row < rows_.size; ++row) {
    if (strata.of_row[row] != RowStrata::kLeftOut) continue;
    strata.of_row[row] = static_cast<std::uint32_t>(weights.size());
    weights.push_back(rows_.weight(row));
  }
  grouping->heaviest = std::ranges::max_element(weights) - weights.begin();
  for (std::uint32_t row = 0; row < rows_.size; ++row) {
    if (strata.of_row[row] != grouping->heaviest)
      grouping->members.emplace_back(row, strata.of_row[row]);
  }
  grouping->loadings.resize(places_.size());

  const std::size_t bytes =
      sizeof(double) * (grouping->members.size() + (weights.size() + 5) * places_.size());
  lock.lock();
  bytes_kept_ += bytes;
  if (bytes_kept_ > kMostBytesKept) {
    groupings_.clear();
    bytes_kept_ = bytes;
  }
  return groupings_.try_emplace(std::move(key), grouping).first->second;
}

std::vector<double> Products::loadings(const Grouping& grouping, std::size_t column) const {
  const std::span<const double> values = rows_.values[column];
  const double mean = moments_.means[places_[column]];
  std::vector<double> sums(grouping.group_weights.size());
  for (const auto& [row, group] : grouping.members) {
    sums[group] += rows_.weight(row) * (values[row] - mean);
  }
  sums[grouping.heaviest] = -std::reduce(sums.begin(), sums.end());
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] /= std::sqrt(grouping.group_weights[i]);
  return sums;
}

Products::Within Products::within(const RegressionColumns& columns) const {
  Within result;
  result.owner_ = this;
  if (columns.categories.empty() && columns.skipped.empty()) {
    result.weight = moments_.weight;
    result.rows = rows_.size;
    result.strata = 1;
    return result;
  }
  const std::shared_ptr<Grouping> grouping = grouping_of(columns);
  const std::scoped_lock lock(grouping->mutex);
  for (const std::size_t column : columns.measurements) {
    std::vector<double>& known = grouping->loadings[column];
    if (known.empty()) known = loadings(*grouping, column);
  }
  result.weight = grouping->weight;
  result.rows = grouping->rows;
  result.strata = grouping->strata;
  result.grouping_ = grouping;
  return result;
}

Scatter Products::scatter(const RegressionColumns& columns) const {
  for (const auto* list : {&columns.measurements, &columns.categories, &columns.present}) {
    if (!std::ranges::all_of(*list, [&](std::size_t i) -> bool { return is_complete_[i]; })) {
      return scatter_within(rows_, columns);
    }
  }
  const Within products = within(columns);
  const std::vector<std::size_t>& chosen = columns.measurements;
  Scatter result{products.weight, products.rows, products.strata,
                 std::vector<double>(chosen.size() * chosen.size()),
                 std::vector<double>(chosen.size())};
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    result.floors[i] = floors_[chosen[i]];
    for (std::size_t j = i; j < chosen.size(); ++j)
      result.at(i, j) = products(chosen[i], chosen[j]);
  }
  return result;
}

}  // namespace hyperdo
