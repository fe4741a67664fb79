#include "table/scatter.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "table/buffer.hpp"
#include "table/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/scatter.cpp"
#include <hwy/foreach_target.h>  // Includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hyperdo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMostLanes = 8;
constexpr hn::CappedTag<double, kMostLanes> kTag;
using Vector = hn::Vec<decltype(kTag)>;

/// A block of a hundred columns stays in the second-level cache.
constexpr std::size_t kBlockRows = 256;
/// Each column of a block starts with a vector that carries the step from the earlier mean.
constexpr std::size_t kStride = kMostLanes + kBlockRows;

double total(Vector sums) { return hn::GetLane(hn::SumOfLanes(kTag, sums)); }

/// Stores the cells less their origin, and returns the weighted sum of those. `size` is even in
/// vectors. `cells` may be `out`.
double shift_cells(const double* cells, double origin, const double* weights, std::size_t size,
                   double* out) {
  const std::size_t lanes = hn::Lanes(kTag);
  Vector sums[2] = {hn::Zero(kTag), hn::Zero(kTag)};
  for (std::size_t row = 0; row < size; row += 2 * lanes) {
    for (std::size_t k = 0; k < 2; ++k) {
      const std::size_t at = row + k * lanes;
      const Vector shifted = hn::Sub(hn::LoadU(kTag, cells + at), hn::Set(kTag, origin));
      hn::Store(shifted, kTag, out + at);
      sums[k] = hn::MulAdd(shifted, hn::Load(kTag, weights + at), sums[k]);
    }
  }
  return total(hn::Add(sums[0], sums[1]));
}

void drop_missing(double* cells, double* weights, std::size_t size) {
  for (std::size_t row = 0; row < size; row += hn::Lanes(kTag)) {
    const Vector values = hn::Load(kTag, cells + row);
    const auto is_missing = hn::IsNaN(values);
    hn::Store(hn::IfThenZeroElse(is_missing, values), kTag, cells + row);
    hn::Store(hn::IfThenZeroElse(is_missing, hn::Load(kTag, weights + row)), kTag, weights + row);
  }
}

/// Meanwhile it fetches the `next` block's cells, or memory would idle until they are needed.
void centre_cells(double* cells, double mean, const double* roots, std::size_t size,
                  const double* next) {
  for (std::size_t row = 0; row < size; row += hn::Lanes(kTag)) {
    hwy::Prefetch(next + row);
    const Vector deviations = hn::Sub(hn::Load(kTag, cells + row), hn::Set(kTag, mean));
    hn::Store(hn::Mul(deviations, hn::Load(kTag, roots + row)), kTag, cells + row);
  }
}

/// The products of four columns from `i` with three from `j`, which fills AVX2's registers.
void add_tile(const double* block, std::size_t width, std::size_t size, std::size_t i,
              std::size_t j, double* scatter) {
  const auto column = [&](std::size_t k) { return block + std::min(k, width - 1) * kStride; };
  const double* const left[4] = {column(i), column(i + 1), column(i + 2), column(i + 3)};
  const double* const right[3] = {column(j), column(j + 1), column(j + 2)};
  Vector sums[4][3];
  for (auto& some : sums) some[0] = some[1] = some[2] = hn::Zero(kTag);
  for (std::size_t row = 0; row < size; row += hn::Lanes(kTag)) {
    const Vector others[3] = {hn::Load(kTag, right[0] + row), hn::Load(kTag, right[1] + row),
                              hn::Load(kTag, right[2] + row)};
    for (std::size_t a = 0; a < 4; ++a) {
      const Vector own = hn::Load(kTag, left[a] + row);
      for (std::size_t b = 0; b < 3; ++b) sums[a][b] = hn::MulAdd(own, others[b], sums[a][b]);
    }
  }
  double totals[4][3];
  for (std::size_t a = 0; a < 4; ++a) {
    for (std::size_t b = 0; b < 3; ++b) totals[a][b] = total(sums[a][b]);
  }
  for (std::size_t a = i; a < std::min(i + 4, width); ++a) {
    for (std::size_t b = j; b < std::min(j + 3, a + 1); ++b) {
      scatter[a * width + b] += totals[a - i][b - j];
    }
  }
}

/// Fills the block and its weights from row `first`, padded to `size`, and each column's sum.
void load_block(const ScatterRows& rows, std::size_t first, std::size_t size, double* block,
                double* weights, std::span<double> sums) {
  const std::size_t count = std::min(size, rows.end - first);
  if (rows.weights == nullptr) {
    std::fill_n(weights, count, 1.0);
  } else {
    std::copy_n(rows.weights + first, count, weights);
  }
  std::fill(weights + count, weights + size, 0.0);
  std::size_t stale = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    double* const out = block + i * kStride + kMostLanes;
    const double* cells = rows.columns[i] + first;
    if (count < size) {
      std::fill(std::copy_n(cells, count, out), out + size, rows.origins[i]);
      cells = out;
    }
    sums[i] = shift_cells(cells, rows.origins[i], weights, size, out);
    if (!std::isnan(sums[i])) continue;
    drop_missing(out, weights, size);
    stale = i + 1;
  }
  for (std::size_t i = 0; i < stale; ++i) {
    double* const cells = block + i * kStride + kMostLanes;
    sums[i] = shift_cells(cells, 0, weights, size, cells);
  }
}

}  // namespace

/// Each block is centred on its own mean, and joined to the earlier ones by Chan's update.
double scatter_by_blocks(const ScatterRows& rows, double* means, double* scatter) {
  const std::size_t width = rows.columns.size();
  const Buffer memory = allocate((width + 1) * kStride * sizeof(double));
  auto* const block = static_cast<double*>(memory.get());
  double* const weights = block + width * kStride;
  for (std::size_t i = 0; i < width; ++i) std::fill_n(block + i * kStride, kMostLanes, 0.0);
  std::vector<double> sums(width);
  double weight = 0;
  for (std::size_t first = rows.begin; first < rows.end; first += kBlockRows) {
    const std::size_t size = std::min(kBlockRows, hwy::RoundUpTo(rows.end - first, 2 * kMostLanes));
    load_block(rows, first, size, block, weights, sums);
    Vector all = hn::Zero(kTag);
    for (std::size_t row = 0; row < size; row += hn::Lanes(kTag)) {
      const Vector some = hn::Load(kTag, weights + row);
      all = hn::Add(all, some);
      if (rows.weights != nullptr) hn::Store(hn::Sqrt(some), kTag, weights + row);
    }
    const double added = total(all);
    if (added == 0) continue;
    const double share = added / (weight + added);
    const double root = std::sqrt(weight * share);
    for (std::size_t i = 0; i < width; ++i) {
      const double mean = sums[i] / added;
      const double* next =
          first + 2 * kBlockRows <= rows.end ? rows.columns[i] + first + kBlockRows : weights;
      centre_cells(block + i * kStride + kMostLanes, mean, weights, size, next);
      block[i * kStride] = (mean - means[i]) * root;
      means[i] += (mean - means[i]) * share;
    }
    weight += added;
    for (std::size_t i = 0; i < width; i += 4) {
      for (std::size_t j = 0; j < std::min(i + 4, width); j += 3) {
        add_tile(block, width, kMostLanes + size, i, j, scatter);
      }
    }
  }
  return weight;
}

}  // namespace hyperdo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hyperdo {

double scatter_of(const ScatterRows& rows, double* means, double* scatter) {
  return HYPERDO_DISPATCH(scatter_by_blocks)(rows, means, scatter);
}

}  // namespace hyperdo
#endif
