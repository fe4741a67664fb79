#include "table/flag_rows.hpp"

#include <algorithm>

#include "table/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/flag_rows.cpp"
#include <hwy/foreach_target.h>  // Includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hyperdo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBlockBytes = FlagRows::Block::kBytes;

/// Adds up to 255 rows: fifteen fit in a nibble, and seventeen of those sums in a byte.
void add_few_rows(const std::uint8_t* flags, std::size_t stride,
                  std::span<const std::uint32_t> rows, std::uint32_t* HWY_RESTRICT totals) {
  const hn::CappedTag<std::uint8_t, kBlockBytes> d;
  std::size_t starts[255];
  for (std::size_t i = 0; i < rows.size(); ++i) starts[i] = rows[i] * stride;
  for (std::size_t block = 0; block < stride; block += kBlockBytes) {
    HWY_ALIGN std::uint8_t sums[2 * kBlockBytes];
    for (std::size_t lane = 0; lane < kBlockBytes; lane += hn::Lanes(d)) {
      const std::uint8_t* first = flags + block + lane;
      auto low = hn::Zero(d);
      auto high = hn::Zero(d);
      for (std::size_t i = 0; i < rows.size(); i += 15) {
        auto nibbles = hn::Zero(d);
        const auto add = [&](std::size_t count) HWY_ATTR {
          for (std::size_t k = 0; k < count; ++k) {
            nibbles = hn::Add(nibbles, hn::Load(d, first + starts[i + k]));
          }
        };
        i + 15 <= rows.size() ? add(15) : add(rows.size() - i);
        low = hn::Add(low, hn::And(nibbles, hn::Set(d, 15)));
        high = hn::Add(high, hn::ShiftRight<4>(nibbles));
      }
      hn::Store(low, d, sums + lane);
      hn::Store(high, d, sums + kBlockBytes + lane);
    }
    for (std::size_t k = 0; k < 2 * kBlockBytes; ++k) totals[2 * block + k] += sums[k];
  }
}

}  // namespace

void add_flag_rows(const std::uint8_t* flags, std::size_t stride,
                   std::span<const std::uint32_t> rows, std::uint32_t* totals) {
  for (std::size_t i = 0; i < rows.size(); i += 255) {
    add_few_rows(flags, stride, rows.subspan(i, std::min<std::size_t>(255, rows.size() - i)),
                 totals);
  }
}

void add_weighted_flag_rows(const std::uint8_t* HWY_RESTRICT flags, std::size_t stride,
                            std::span<const std::uint32_t> rows, const double* weights,
                            double* HWY_RESTRICT totals) {
  for (const std::uint32_t row : rows) {
    const double weight = weights[row];
    for (std::size_t block = 0; block < stride; block += kBlockBytes) {
      const std::uint8_t* bytes = flags + row * stride + block;
      double* low = totals + 2 * block;
      for (std::size_t k = 0; k < kBlockBytes; ++k) {
        low[k] += weight * (bytes[k] & 15);
        low[kBlockBytes + k] += weight * (bytes[k] >> 4);
      }
    }
  }
}

}  // namespace hyperdo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hyperdo {

FlagRows::FlagRows(std::size_t row_count, std::size_t width)
    : stride_((width + 2 * Block::kBytes - 1) / (2 * Block::kBytes) * Block::kBytes),
      blocks_(row_count * stride_ / Block::kBytes + 1) {}

FlagRows::Column FlagRows::column(std::size_t position) {
  const std::size_t within = position % (2 * Block::kBytes);
  return {reinterpret_cast<std::uint8_t*>(blocks_.data()) + (position - within) / 2 +
              within % Block::kBytes,
          static_cast<std::uint8_t>(within < Block::kBytes ? 1 : 16)};
}

void FlagRows::sum(std::span<const std::uint32_t> rows, std::span<std::uint32_t> totals) const {
  std::ranges::fill(totals, 0);
  HYPERDO_DISPATCH(add_flag_rows)
  (reinterpret_cast<const std::uint8_t*>(blocks_.data()), stride_, rows, totals.data());
}

void FlagRows::sum(std::span<const std::uint32_t> rows, std::span<const double> weights,
                   std::span<double> totals) const {
  std::ranges::fill(totals, 0);
  HYPERDO_DISPATCH(add_weighted_flag_rows)
  (reinterpret_cast<const std::uint8_t*>(blocks_.data()), stride_, rows, weights.data(),
   totals.data());
}

}  // namespace hyperdo
#endif
