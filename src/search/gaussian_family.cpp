#include "search/gaussian_family.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <numeric>

#include "search/gaussian_score.hpp"

namespace hyperdo::search {

double NormalBelief::draw(Random& random) const {
  return boost::random::normal_distribution<>(weighted_mean / precision,
                                              1 / std::sqrt(precision))(random);
}

LinearFamily::LinearFamily(const Rows& rows, const Regimes& regimes, VertexId child,
                           const Parents& parents) {
  const RegressionColumns family = family_columns(rows, regimes, child, parents);
  categories_ = family.categories;
  measurements_ = family.measurements;
  Scatter scatter = scatter_within(rows, family);
  const std::size_t last = scatter.size() - 1;
  const double df =
      scatter.weight - static_cast<double>(scatter.strata + scatter.regress_out(last));
  for (const double slope : scatter.slopes(last)) factors_.push_back(-slope);
  factors_.push_back(1);
  if (scatter.varies(last)) precision_ = std::max(df, 1.0) / scatter.at(last, last);

  std::size_t settings = 1;
  for (const std::size_t column : categories_) settings *= rows.state_counts[column];
  intercepts_.resize(settings);
  std::vector<double> weights(settings);
  const RowStrata strata(rows, family);
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (strata.of_row[row] == RowStrata::kLeftOut) continue;
    const std::size_t at = setting(rows, row);
    intercepts_[at] += rows.weight(row) * offset(rows, row);
    weights[at] += rows.weight(row);
  }
  if (strata.kept == 0) return;
  const double overall = std::reduce(intercepts_.begin(), intercepts_.end()) / scatter.weight;
  for (std::size_t i = 0; i < settings; ++i) {
    intercepts_[i] = weights[i] > 0 ? intercepts_[i] / weights[i] : overall;
  }
}

std::size_t LinearFamily::setting(const Rows& rows, std::size_t row) const {
  std::size_t index = 0;
  for (const std::size_t v : categories_)
    index = index * rows.state_counts[v] + rows.columns[v][row];
  return index;
}

double LinearFamily::offset(const Rows& rows, std::size_t row, std::size_t but) const {
  double sum = 0;
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    if (measurements_[i] != but) sum += factors_[i] * rows.values[measurements_[i]][row];
  }
  return sum;
}

void LinearFamily::weigh(const Rows& rows, std::size_t row, VertexId category,
                         std::span<double> odds) const {
  std::size_t stride = 1;
  for (std::size_t i = categories_.size(); categories_[--i] != category;)
    stride *= rows.state_counts[categories_[i]];
  const std::size_t first = setting(rows, row) - rows.columns[category][row] * stride;
  const double seen = offset(rows, row);
  for (std::size_t s = 0; s < odds.size(); ++s) {
    const double residual = seen - intercepts_[first + s * stride];
    odds[s] = std::log(odds[s]) - precision_ * residual * residual / 2;
  }
  const double highest = std::ranges::max(odds);
  double total = 0;
  for (double& value : odds) total += value = std::exp(value - highest);
  for (double& value : odds) value /= total;
}

void LinearFamily::weigh(const Rows& rows, std::size_t row, VertexId measurement,
                         NormalBelief& belief) const {
  const auto place = std::ranges::find(measurements_, std::size_t{measurement});
  const double factor = factors_[place - measurements_.begin()];
  belief.precision += precision_ * factor * factor;
  belief.weighted_mean +=
      precision_ * factor * (intercepts_[setting(rows, row)] - offset(rows, row, measurement));
}

}  // namespace hyperdo::search
