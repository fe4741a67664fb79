#include "data/moments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "hyperdo/core/parallel.hpp"
#include "table/scatter.hpp"

namespace hyperdo {
namespace {

/// It depends on the sizes alone. Each stripe repays a thread, and has more cells than products.
std::size_t stripe_count(std::size_t rows, std::size_t width) {
  const std::size_t by_work = (rows * width * (width + 16)) >> 21U;
  const std::size_t by_memory = rows / std::max<std::size_t>(2048, 4 * width);
  return std::bit_floor(std::clamp<std::size_t>(std::min(by_work, by_memory), 1, 64));
}

/// The first row that counts, or `size`.
std::size_t first_counted_row(std::span<const double* const> columns,
                              std::span<const double> weights, std::size_t size) {
  for (std::size_t row = 0; row < size; ++row) {
    const auto is_missing = [row](const double* cells) { return std::isnan(cells[row]); };
    if ((weights.empty() || weights[row] > 0) && std::ranges::none_of(columns, is_missing)) {
      return row;
    }
  }
  return size;
}

/// On the lower triangles.
void join_moments(Moments& all, const Moments& part) {
  if (part.weight == 0) return;
  const std::size_t width = all.means.size();
  const double share = part.weight / (all.weight + part.weight);
  for (std::size_t i = 0; i < width; ++i) {
    const double step = (part.means[i] - all.means[i]) * all.weight * share;
    for (std::size_t j = 0; j <= i; ++j) {
      all.scatter[i * width + j] +=
          part.scatter[i * width + j] + step * (part.means[j] - all.means[j]);
    }
  }
  for (std::size_t i = 0; i < width; ++i) all.means[i] += (part.means[i] - all.means[i]) * share;
  all.weight += part.weight;
}

}  // namespace

Moments moments_of(const Rows& rows, std::span<const std::size_t> columns,
                   std::span<const double> weights) {
  if (weights.empty()) weights = rows.weights;
  const std::size_t width = columns.size();
  Moments none{0, std::vector<double>(width), std::vector<double>(width * width)};
  if (rows.size == 0) return none;
  std::vector<const double*> cells(width);
  for (std::size_t i = 0; i < width; ++i) cells[i] = rows.values[columns[i]].data();
  const std::size_t first = first_counted_row(cells, weights, rows.size);
  if (first == rows.size) return none;
  // Measured from one of its own values, a constant column has no scatter at all.
  std::vector<double> origins(width);
  for (std::size_t i = 0; i < width; ++i) origins[i] = cells[i][first];

  const std::size_t size = rows.size - first;
  std::vector<Moments> stripes(stripe_count(size, width), none);
  const auto sum_stripes = [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      const ScatterRows some{cells, weights.empty() ? nullptr : weights.data(), origins.data(),
                             first + size * k / stripes.size(),
                             first + size * (k + 1) / stripes.size()};
      stripes[k].weight = scatter_of(some, stripes[k].means.data(), stripes[k].scatter.data());
    }
  };
  stripes.size() == 1 ? sum_stripes(0, 1) : parallel_for(stripes.size(), sum_stripes);

  Moments all = std::move(stripes.front());
  for (const Moments& stripe : std::span(stripes).subspan(1)) join_moments(all, stripe);
  for (std::size_t i = 0; i < width; ++i) {
    all.means[i] += origins[i];
    for (std::size_t j = 0; j < i; ++j) all.scatter[j * width + i] = all.scatter[i * width + j];
  }
  return all;
}

}  // namespace hyperdo
