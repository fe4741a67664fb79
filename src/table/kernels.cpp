#include "table/kernels.hpp"

#include <algorithm>
#include <array>

#include "table/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hyperdo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct Sum {
  template <class V>
  static HWY_INLINE V with_product(V total, V a, V b) {
    return hn::MulAdd(a, b, total);
  }
  template <class V>
  static HWY_INLINE V of(V a, V b) {
    return hn::Add(a, b);
  }
  template <class D>
  static HWY_INLINE double of_lanes(D d, hn::Vec<D> v) {
    return hn::GetLane(hn::SumOfLanes(d, v));
  }
  static HWY_INLINE double of(double a, double b) { return a + b; }
};

struct Max {
  template <class V>
  static HWY_INLINE V with_product(V total, V a, V b) {
    return hn::Max(total, hn::Mul(a, b));
  }
  template <class V>
  static HWY_INLINE V of(V a, V b) {
    return hn::Max(a, b);
  }
  template <class D>
  static HWY_INLINE double of_lanes(D d, hn::Vec<D> v) {
    return hn::GetLane(hn::MaxOfLanes(d, v));
  }
  static HWY_INLINE double of(double a, double b) { return a > b ? a : b; }
};

/// Run::kNone with few terms, whose offsets stay in registers.
template <class Reduce, std::size_t kTerms>
double few_terms(const Loop& loop, const double* a, const double* b, double* HWY_RESTRICT out,
                 std::size_t first, std::size_t last) {
  std::array<const double*, kTerms> as{};
  std::array<const double*, kTerms> bs{};
  for (std::size_t k = 0; k < kTerms; ++k) {
    as[k] = a + in_a(loop.terms[k]);
    bs[k] = b + in_b(loop.terms[k]);
  }
  double largest = 0;
  for (std::size_t row = first; row < last; ++row) {
    const std::size_t i = in_a(loop.rows[row]);
    const std::size_t j = in_b(loop.rows[row]);
    double total = as[0][i] * bs[0][j];
    for (std::size_t k = 1; k < kTerms; ++k) total = Reduce::of(total, as[k][i] * bs[k][j]);
    out[row] = total;
    largest = Max::of(largest, total);
  }
  return largest;
}

/// Run::kNone with any number of terms.
template <class Reduce>
double many_terms(const Loop& loop, const double* a, const double* b, double* HWY_RESTRICT out,
                  std::size_t first, std::size_t last) {
  double largest = 0;
  for (std::size_t row = first; row < last; ++row) {
    const auto product = [&, start = loop.rows[row]](std::size_t term) {
      const OffsetPair at = start + loop.terms[term];
      return a[in_a(at)] * b[in_b(at)];
    };
    std::size_t term = loop.term_count % 2;
    double even = term == 1 ? product(0) : 0;
    double odd = 0;
    for (; term < loop.term_count; term += 2) {
      even = Reduce::of(even, product(term));
      odd = Reduce::of(odd, product(term + 1));
    }
    out[row] = Reduce::of(even, odd);
    largest = Max::of(largest, out[row]);
  }
  return largest;
}

/// The operands of one row, from some place in its run.
struct Tile {
  const double* a;
  const double* b;
  double* out;
  const OffsetPair* terms;
  std::size_t term_count;
};

/// Computes `kVectors` vectors of outputs in registers. The last one starts at `last_start`, and
/// may overlap the one before it, so that no run needs a scalar tail.
template <class Reduce, Run kRun, std::size_t kVectors, class D>
HWY_INLINE hn::Vec<D> tile(D d, const Tile& at, std::ptrdiff_t last_start, hn::Vec<D> largest) {
  const auto start = [&](std::size_t k) {
    return k + 1 < kVectors ? static_cast<std::ptrdiff_t>(k * hn::MaxLanes(D())) : last_start;
  };
  std::array<hn::Vec<D>, kVectors> totals;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < kVectors; ++k) totals[k] = hn::Zero(d);
  for (std::size_t term = 0; term < at.term_count; ++term) {
    const double* a = at.a + in_a(at.terms[term]);
    const double* b = at.b + in_b(at.terms[term]);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kVectors; ++k) {
      const auto factor = kRun == Run::kScaled ? hn::Set(d, *b) : hn::LoadU(d, b + start(k));
      totals[k] = Reduce::with_product(totals[k], hn::LoadU(d, a + start(k)), factor);
    }
  }
#pragma GCC unroll 8
  for (std::size_t k = 0; k < kVectors; ++k) hn::StoreU(totals[k], d, at.out + start(k));
#pragma GCC unroll 8
  for (std::size_t k = kVectors - 1; k > 0; --k) {
    totals[k / 2] = hn::Max(totals[k / 2], totals[k]);
  }
  return hn::Max(largest, totals[0]);
}

constexpr std::size_t kTileVectors = 8;  // Enough to hide the latency of a multiply-add.
constexpr std::size_t kMostSkippable = 1024;

/// Run::kScaled and Run::kPaired, when whole tiles leave `kRest` vectors of each run.
template <class Reduce, Run kRun, class D, std::size_t kRest>
double kept_runs(const Loop& loop, const double* a, const double* b, double* out, std::size_t first,
                 std::size_t last) {
  const D d;
  constexpr auto kLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(D()));
  constexpr auto kTileWidth = static_cast<std::ptrdiff_t>(kTileVectors) * kLanes;
  const Loop shape = loop;  // A copy, which no store can change.
  const bool skips =
      kRun == Run::kScaled && shape.skips_zeros && shape.term_count <= kMostSkippable;
  std::array<OffsetPair, kMostSkippable> live;
  auto largest = hn::Zero(d);
  for (std::size_t row = first; row < last; ++row) {
    Tile at{a + in_a(shape.rows[row]), b + in_b(shape.rows[row]), out + row * shape.width,
            shape.terms, shape.term_count};
    if (skips) {
      at.terms = live.data();
      at.term_count = 0;
      for (std::size_t term = 0; term < shape.term_count; ++term) {
        live[at.term_count] = shape.terms[term];
        at.term_count += at.b[in_b(shape.terms[term])] > 0 ? 1 : 0;
      }
    }
    std::ptrdiff_t left = shape.width;
    for (; left > kTileWidth; left -= kTileWidth) {
      largest = tile<Reduce, kRun, kTileVectors>(d, at, kTileWidth - kLanes, largest);
      at.a += kTileWidth;
      at.b += kRun == Run::kScaled ? 0 : kTileWidth;
      at.out += kTileWidth;
    }
    largest = tile<Reduce, kRun, kRest>(d, at, left - kLanes, largest);
  }
  return Max::of_lanes(d, largest);
}

template <class Reduce, class D>
double reduced_runs(const Loop& loop, const double* a, const double* b, double* HWY_RESTRICT out,
                    std::size_t first, std::size_t last) {
  const D d;
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  const std::size_t width = loop.width;
  // The last vector ends with the run. Its lanes that an earlier one has covered are zeroed.
  const std::size_t whole = (width - 1) / kLanes * kLanes;
  const auto covered = hn::FirstN(d, whole + kLanes - width);
  double largest = 0;
  for (std::size_t row = first; row < last; ++row) {
    auto even = hn::Zero(d);
    auto odd = even;
    auto ends = even;
    for (std::size_t term = 0; term < loop.term_count; ++term) {
      const OffsetPair at = loop.rows[row] + loop.terms[term];
      const double* x = a + in_a(at);
      const double* y = b + in_b(at);
      std::size_t i = 0;
      for (; i + 2 * kLanes <= whole; i += 2 * kLanes) {
        even = Reduce::with_product(even, hn::LoadU(d, x + i), hn::LoadU(d, y + i));
        odd = Reduce::with_product(odd, hn::LoadU(d, x + i + kLanes), hn::LoadU(d, y + i + kLanes));
      }
      if (i < whole) even = Reduce::with_product(even, hn::LoadU(d, x + i), hn::LoadU(d, y + i));
      ends =
          Reduce::with_product(ends, hn::IfThenZeroElse(covered, hn::LoadU(d, x + width - kLanes)),
                               hn::LoadU(d, y + width - kLanes));
    }
    out[row] = Reduce::of_lanes(d, Reduce::of(Reduce::of(even, odd), ends));
    largest = Max::of(largest, out[row]);
  }
  return largest;
}

template <class Reduce, Run kRun, class D, std::size_t kRest = kTileVectors>
Kernel kept_kernel(std::size_t width) {
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  if constexpr (kRest > 1) {
    if ((width - 1) / kLanes % kTileVectors + 1 != kRest) {
      return kept_kernel<Reduce, kRun, D, kRest - 1>(width);
    }
  }
  return kept_runs<Reduce, kRun, D, kRest>;
}

template <class Reduce, class D>
Kernel vector_kernel(const Loop& loop) {
  if constexpr (hn::MaxLanes(D()) > kNarrowestRun) {
    if (loop.width < hn::MaxLanes(D())) return vector_kernel<Reduce, hn::Half<D>>(loop);
  }
  if (loop.run == Run::kReduced) return reduced_runs<Reduce, D>;
  return loop.run == Run::kScaled ? kept_kernel<Reduce, Run::kScaled, D>(loop.width)
                                  : kept_kernel<Reduce, Run::kPaired, D>(loop.width);
}

template <class Reduce>
Kernel any_kernel(const Loop& loop) {
  if (loop.run != Run::kNone) return vector_kernel<Reduce, hn::ScalableTag<double>>(loop);
  constexpr std::array<Kernel, 5> kFew{few_terms<Reduce, 1>, few_terms<Reduce, 2>,
                                       few_terms<Reduce, 3>, few_terms<Reduce, 4>,
                                       few_terms<Reduce, 5>};
  return loop.term_count <= kFew.size() ? kFew[loop.term_count - 1] : many_terms<Reduce>;
}

}  // namespace

Kernel choose_kernel(const Loop& loop) {
  return loop.reduction == Reduction::kSum ? any_kernel<Sum>(loop) : any_kernel<Max>(loop);
}

}  // namespace hyperdo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hyperdo {

Kernel kernel_for(const Loop& loop) { return HYPERDO_DISPATCH(choose_kernel)(loop); }

}  // namespace hyperdo
#endif
