#include "table/draws.hpp"

#include "table/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/draws.cpp"
#include <hwy/foreach_target.h>  // Includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hyperdo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kLanes> kFloats;
constexpr hn::CappedTag<std::int32_t, kLanes> kIntegers;
constexpr hn::Rebind<std::uint32_t, decltype(kIntegers)> kWords;
constexpr hn::Rebind<std::uint16_t, decltype(kIntegers)> kStates;
constexpr std::size_t kWidth = hn::MaxLanes(kFloats);
constexpr std::size_t kParts = kLanes / kWidth;

using Floats = decltype(hn::Zero(kFloats));
using Integers = decltype(hn::Zero(kIntegers));

HWY_INLINE Integers load_states(const std::uint16_t* states) {
  return hn::PromoteTo(kIntegers, hn::LoadU(kStates, states));
}

/// From 0 to 2^31 - 1.
HWY_INLINE Integers load_uniform(const std::uint32_t* bits) {
  return hn::BitCast(kIntegers, hn::ShiftRight<1>(hn::LoadU(kWords, bits)));
}

HWY_INLINE void multiply_links(const OddsLink* link, const OddsLink* end, const LaneStates* states,
                               Floats* odds) {
  for (; link != end; ++link) {
    const Floats ratio = hn::Set(kFloats, link->ratio);
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto is_first =
          hn::Eq(load_states(&states[link->other][part * kWidth]), hn::Zero(kIntegers));
      odds[part] = hn::Mul(odds[part], hn::IfThenElse(hn::RebindMask(kFloats, is_first),
                                                      hn::Set(kFloats, 1), ratio));
    }
  }
}

}  // namespace

void parent_odds(std::span<const OddsSite> sites, const OddsLink* links, const LaneStates* states,
                 LaneOdds* result) {
  for (const OddsSite& site : sites) {
    Floats odds[kParts];
    for (Floats& part : odds) part = hn::Set(kFloats, site.odds);
    multiply_links(links + site.first, links + site.middle, states, odds);
    for (std::size_t part = 0; part < kParts; ++part) {
      hn::StoreU(odds[part], kFloats, &(*result)[part * kWidth]);
    }
    ++result;
  }
}

void redraw(std::span<const OddsSite> sites, const OddsLink* links, const LaneOdds* start,
            const std::uint32_t* bits, LaneStates* states) {
  const Integers one = hn::Set(kIntegers, 1);
  for (const OddsSite& site : sites) {
    Floats odds[kParts];
    for (std::size_t part = 0; part < kParts; ++part) {
      odds[part] = hn::LoadU(kFloats, &(*start)[part * kWidth]);
    }
    multiply_links(links + site.middle, links + site.last, states, odds);
    for (std::size_t part = 0; part < kParts; ++part, bits += kWidth) {
      // u < odds / (1 + odds) is u < (1 - u) odds, which is as precise near one as near zero.
      const Integers below = hn::Or(load_uniform(bits), one);
      const Integers above = hn::Xor(below, hn::Set(kIntegers, 0x7FFF'FFFE));
      const auto is_second =
          hn::Lt(hn::ConvertTo(kFloats, below), hn::Mul(hn::ConvertTo(kFloats, above), odds[part]));
      const Integers state = hn::IfThenElseZero(hn::RebindMask(kIntegers, is_second), one);
      hn::StoreU(hn::DemoteTo(kStates, state), kStates, &states[site.variable][part * kWidth]);
    }
    ++start;
  }
}

void search_thresholds(const std::int32_t* thresholds, std::size_t state_count,
                       std::span<const DrawAxis> axes, const std::uint32_t* bits,
                       std::size_t variable, std::size_t rows, std::uint16_t* columns) {
  for (std::size_t row = 0; row < rows; row += kWidth) {
    Integers first = hn::Zero(kIntegers);
    for (const DrawAxis& axis : axes) {
      const Integers stride = hn::Set(kIntegers, static_cast<std::int32_t>(axis.stride));
      first = hn::Add(first, hn::Mul(stride, load_states(columns + axis.variable * rows + row)));
    }
    const Integers uniform = load_uniform(bits + row);
    Integers found = first;
    for (std::size_t left = state_count; left > 1; left -= left / 2) {
      const auto is_past =
          hn::Gt(uniform, hn::GatherIndex(kIntegers, thresholds + left / 2 - 1, found));
      const Integers half = hn::Set(kIntegers, static_cast<std::int32_t>(left / 2));
      found = hn::Add(found, hn::IfThenElseZero(is_past, half));
    }
    hn::StoreU(hn::DemoteTo(kStates, hn::Sub(found, first)), kStates,
               columns + variable * rows + row);
  }
}

}  // namespace hyperdo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hyperdo {

void odds_given_parents(std::span<const OddsSite> sites, const OddsLink* links,
                        const LaneStates* states, LaneOdds* odds) {
  HYPERDO_DISPATCH(parent_odds)(sites, links, states, odds);
}

void redraw_sites(std::span<const OddsSite> sites, const OddsLink* links, const LaneOdds* odds,
                  const std::uint32_t* bits, LaneStates* states) {
  HYPERDO_DISPATCH(redraw)(sites, links, odds, bits, states);
}

void draw_column(const std::int32_t* thresholds, std::size_t state_count,
                 std::span<const DrawAxis> axes, const std::uint32_t* bits, std::size_t variable,
                 std::size_t rows, std::uint16_t* columns) {
  HYPERDO_DISPATCH(search_thresholds)
  (thresholds, state_count, axes, bits, variable, rows, columns);
}

}  // namespace hyperdo
#endif
