#include "learn/gaussian_sums.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo::measured {
namespace {

std::shared_ptr<const Rows> gathered(const MixedData& data, const Indices& sources) {
  if (sources.size() == data.rows->size &&
      std::ranges::adjacent_find(sources, std::greater_equal()) == sources.end()) {
    return data.rows;
  }
  auto rows = std::make_shared<Rows>(Rows{sources.size()});
  rows->values.resize(data.variables.size());
  for (const std::size_t v : data.measurements) {
    std::vector<double>& values = rows->values[v].own();
    values.reserve(sources.size());
    for (const std::size_t row : sources) values.push_back(data.rows->values[v][row]);
  }
  return rows;
}

}  // namespace

bool all_at_once_is_quicker(const Layout& layout, std::size_t measurements) {
  constexpr std::size_t kReading = 32;  // A value takes as long to fetch as so many products.
  std::size_t apart = 0;
  for (const Component& component : layout.components) {
    apart += component.measured.size() * (component.measured.size() + kReading);
  }
  return measurements * (measurements + kReading) <= apart;
}

Sums empty_sums(const Layout& layout) {
  Sums sums;
  sums.reserve(layout.components.size());
  for (const Component& component : layout.components) {
    sums.emplace_back(component.responders.size());
  }
  return sums;
}

Batch::Batch(const MixedData& data, Indices of_table, const Indices& of_cells)
    : regime(data.regime_of(of_cells[0])),
      sources(std::move(of_table)),
      rows(gathered(data, sources)),
      groups(sources.size()) {
  std::unordered_map<std::size_t, std::size_t> known;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (i > 0 && of_cells[i] == of_cells[i - 1]) {
      groups[i] = groups[i - 1];
      continue;
    }
    groups[i] = known.try_emplace(of_cells[i], cells.size()).first->second;
    if (groups[i] == cells.size()) cells.push_back(of_cells[i]);
  }
}

BatchSums::BatchSums(const Layout& layout, const MixedData& data, const Batch& batch,
                     const Rows& rows, std::span<const double> weights, bool needs_all)
    : layout_(layout), data_(data), batch_(batch), rows_(rows), weights_(weights) {
  if (needs_all || all_at_once_is_quicker(layout, data.measurements.size())) {
    all_ = products_of(data.measurements);
  }
  sum_by_cell();
}

Matrix BatchSums::products_of(const Indices& columns) const {
  const std::size_t count = columns.size();
  const bool is_known = data_.moments && &rows_ == data_.rows.get() && weights_.empty() &&
                        columns == data_.measurements;
  const Moments moments = is_known ? *data_.moments : moments_of(rows_, columns, weights_);
  std::vector<double> scales(count);
  std::vector<double> means(count + 1, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const MeasuredCells& spread = data_.spreads[data_.places[columns[i]]];
    scales[i] = 1 / spread.standard_deviation;
    means[i] = (moments.means[i] - spread.mean) * scales[i];
  }
  Matrix products(count + 1, count + 1);
  for (std::size_t i = 0; i <= count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double scatter = i < count ? moments.scatter[i * count + j] * scales[i] * scales[j] : 0;
      products(i, j) = products(j, i) = scatter + moments.weight * means[i] * means[j];
    }
  }
  return products;
}

void BatchSums::sum_by_cell() {
  const std::size_t count = data_.measurements.size();
  by_cell_ = Matrix(batch_.cells.size(), count + 1);
  if (all_ && by_cell_.rows == 1) {
    std::ranges::copy(all_->row(count), by_cell_.cells.begin());
    return;
  }
  const auto weight = [&](std::size_t row) { return weights_.empty() ? 1 : weights_[row]; };
  for (std::size_t row = 0; row < rows_.size; ++row) {
    by_cell_(batch_.groups[row], count) += weight(row);
  }
  if (data_.keys.empty()) return;
  std::vector<double> sums(by_cell_.rows);
  for (std::size_t place = 0; place < count; ++place) {
    const std::span<const double> values = rows_.values[data_.measurements[place]];
    const MeasuredCells spread = data_.spreads[place];
    for (std::size_t row = 0; row < rows_.size; ++row) {
      sums[batch_.groups[row]] += weight(row) * (values[row] - spread.mean);
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      by_cell_(i, place) = std::exchange(sums[i], 0) / spread.standard_deviation;
    }
  }
}

void BatchSums::add_covariance(const Matrix& covariance) {
  for (std::size_t i = 0; i < covariance.rows; ++i)
    add_multiple(all_->row(i), 1, covariance.row(i));
}

/// `places` are those of the component's measurements and of the constant.
void BatchSums::add_contrasts(const Component& component, const Indices& places,
                              Matrix& products) const {
  Indices ones;
  for (std::size_t i = 0; i < by_cell_.rows; ++i) {
    component.ones_in(data_.cells, batch_.cells[i], ones);
    const auto later = std::span(ones).subspan(1);
    for (const std::size_t a : later) {
      for (std::size_t k = 0; k < places.size(); ++k) {
        products(k, a) = products(a, k) += by_cell_(i, places[k]);
      }
      for (const std::size_t b : later) products(a, b) += by_cell_(i, places.back());
    }
  }
}

void BatchSums::add_to(Sums& sums) const {
  const std::size_t rows =
      weights_.empty() ? rows_.size : std::ranges::count_if(weights_, [](auto w) { return w > 0; });
  if (rows == 0) return;
  const auto add = [&](std::size_t c) {
    const Component& component = layout_.components[c];
    const std::size_t position = component.arm_of_regime[batch_.regime];
    if (component.responders[position].empty()) return;
    Indices places;
    for (const VertexId v : component.measured) places.push_back(data_.places[v]);
    places.push_back(data_.measurements.size());
    const Matrix own = all_ ? all_->part(places, places)
                            : products_of({component.measured.begin(), component.measured.end()});
    Arm& arm = sums[c][position];
    if (arm.rows == 0) arm.products = Matrix(component.width, component.width);
    arm.rows += rows;
    arm.weight += own.cells.back();
    for (std::size_t k = 0; k < own.rows; ++k) add_multiple(arm.products.row(k), 1, own.row(k));
    if (component.contrasts.size() > 1) add_contrasts(component, places, arm.products);
  };
  const auto add_some = [&](std::size_t first, std::size_t last) {
    for (std::size_t c = first; c < last; ++c) add(c);
  };
  const bool is_quick = all_ || sums.size() * rows_.size < kFewestSharedCells;
  is_quick ? add_some(0, sums.size()) : parallel_for(sums.size(), add_some);
}

/// As for categories alone, cells count whether or not the data reach them.
double BatchSums::nominal_cells() const {
  std::set<std::vector<Code>> interventions;
  for (const std::size_t cell : batch_.cells) {
    std::vector<Code> codes;
    for (const VertexId v : data_.regimes[batch_.regime]) {
      codes.push_back(data_.cells.columns[v][cell]);
    }
    interventions.insert(std::move(codes));
  }
  auto count = static_cast<double>(interventions.size());
  for (VertexId v; v < data_.variables.size(); ++v) {
    if (!data_.is_set(v, batch_.regime)) count *= static_cast<double>(data_.cells.state_counts[v]);
  }
  return count;
}

std::optional<BatchSums::Saturated> BatchSums::saturated() const {
  if (!all_) return std::nullopt;
  const std::size_t count = data_.measurements.size();
  Matrix scaled = by_cell_;
  for (std::size_t i = 0; i < scaled.rows; ++i) {
    for (double& sum : scaled.row(i)) sum /= std::sqrt(by_cell_(i, count));
  }
  scaled = transposed(scaled);
  Matrix within = *all_;
  add_multiple(within.cells, -1, times_transposed(scaled, scaled).cells);

  Regression regression(within);
  const auto add = [&](std::size_t place) {
    return within(place, place) > 1e-12 * (*all_)(place, place) && regression.add(place);
  };
  for (const VertexId v : data_.regimes[batch_.regime]) {
    if (data_.is_measurement(v)) add(data_.places[v]);
  }
  const double weight = all_->cells.back();
  const double cells = nominal_cells();
  Saturated found;
  for (const std::size_t v : data_.measurements) {
    if (data_.is_set(VertexId(v), batch_.regime)) continue;
    if (!add(data_.places[v])) return std::nullopt;
    found.log_likelihood -= weight * (std::log(regression.residual_squares() / weight) + 1) / 2;
    found.parameters += cells + static_cast<double>(regression.columns().size());
  }
  return found;
}

}  // namespace hyperdo::measured
