#include "table/bit_sets.hpp"

#include "table/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/bit_sets.cpp"
#include <hwy/foreach_target.h>  // Includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hyperdo::HWY_NAMESPACE {

std::size_t intersect_words(const std::uint64_t* first, const std::uint64_t* second,
                            std::size_t words, std::uint64_t* common) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<std::uint64_t, kBitSetStep> d;
  auto counts = hn::Zero(d);
  for (std::size_t i = 0; i < words; i += hn::Lanes(d)) {
    const auto both = hn::And(hn::LoadU(d, first + i), hn::LoadU(d, second + i));
    if (common != nullptr) hn::StoreU(both, d, common + i);
    counts = hn::Add(counts, hn::PopulationCount(both));
  }
  return hn::GetLane(hn::SumOfLanes(d, counts));
}

}  // namespace hyperdo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hyperdo {

std::size_t intersect_bits(const std::uint64_t* first, const std::uint64_t* second,
                           std::size_t words, std::uint64_t* common) {
  return HYPERDO_DISPATCH(intersect_words)(first, second, words, common);
}

}  // namespace hyperdo
#endif
