#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// SIMD kernels that turn random bits into states. They use integers and lone multiplications, so
/// every instruction set gives the same states.
namespace hyperdo {

/// How many chains or rows go side by side.
inline constexpr std::size_t kLanes = 16;

/// One variable's state in each lane.
using LaneStates = std::array<std::uint16_t, kLanes>;
using LaneOdds = std::array<float, kLanes>;

/// Where the binary variable `other` is in its second state, the odds are multiplied by `ratio`.
struct OddsLink {
  std::uint32_t other;
  float ratio;
};

/// A binary variable whose odds are `odds` times some links' ratios. The links to its parents run
/// from `first` to `middle`, and those to its neighbours from there to `last`.
struct OddsSite {
  std::uint32_t variable;
  float odds;
  std::uint32_t first;
  std::uint32_t middle;
  std::uint32_t last;
};

/// No product of a site's odds and ratios may have a log beyond this, either way.
inline constexpr double kLargestLogOdds = 60;

/// Each site's odds with its parents' links multiplied in.
void odds_given_parents(std::span<const OddsSite> sites, const OddsLink* links,
                        const LaneStates* states, LaneOdds* odds);

/// Redraws each site in turn, from those odds and its neighbours, using kLanes words of `bits`.
void redraw_sites(std::span<const OddsSite> sites, const OddsLink* links, const LaneOdds* odds,
                  const std::uint32_t* bits, LaneStates* states);

/// A threshold of this many is a probability of one.
inline constexpr double kThresholdScale = 0x1p31;

/// A variable that selects a row of a table.
struct DrawAxis {
  std::uint32_t variable;
  std::uint32_t stride;
};

/// Draws `variable` in each of `rows` rows, a multiple of kLanes; `columns` has a column of that
/// length for each variable. The axes select `state_count` - 1 thresholds, which are cumulative
/// probabilities times kThresholdScale, less one. The table has fewer than 2^31 of them.
void draw_column(const std::int32_t* thresholds, std::size_t state_count,
                 std::span<const DrawAxis> axes, const std::uint32_t* bits, std::size_t variable,
                 std::size_t rows, std::uint16_t* columns);

}  // namespace hyperdo
