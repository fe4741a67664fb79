#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hyperdo {

/// Offsets into two tables, a and b, in one word so that both add at once.
using OffsetPair = std::uint64_t;

constexpr OffsetPair offset_pair(std::uint32_t a, std::uint32_t b) {
  return a | (OffsetPair{b} << 32U);
}
constexpr std::size_t in_a(OffsetPair pair) { return static_cast<std::uint32_t>(pair); }
constexpr std::size_t in_b(OffsetPair pair) { return pair >> 32U; }

enum class Reduction : std::uint8_t { kSum, kMax };

/// What becomes of the run: the `width` adjacent entries of a that start at each offset.
enum class Run : std::uint8_t {
  kNone,     ///< The width is one.
  kScaled,   ///< Each is multiplied by the same entry of b, and has its own output.
  kPaired,   ///< Each is multiplied by its partner in a run of b, and has its own output.
  kReduced,  ///< Each is multiplied by its partner in a run of b, and all share one output.
};

/// Every run but kNone is at least this wide.
constexpr std::size_t kNarrowestRun = 4;

/// The one operation of exact inference: multiply two tables and reduce over some of their axes.
///
///     out[row] = reduction over terms of a[rows[row] + term] * b[rows[row] + term]
struct Loop {
  const OffsetPair* rows = nullptr;
  const OffsetPair* terms = nullptr;
  std::uint32_t term_count = 1;
  std::uint32_t width = 1;
  Run run = Run::kNone;
  Reduction reduction = Reduction::kSum;
  /// With kScaled: b has so many zeros that it pays to look for them.
  bool skips_zeros = false;

  std::size_t outputs_per_row() const { return run == Run::kReduced ? 1 : width; }
};

/// Computes rows [first, last) of any loop, in any number type, without vector instructions.
template <class Number>
void run_plainly(const Loop& loop, const Number* a, const Number* b, Number* out, std::size_t first,
                 std::size_t last) {
  const std::size_t outputs = loop.outputs_per_row();
  const std::size_t out_stride = loop.run == Run::kReduced ? 0 : 1;
  const std::size_t b_stride = loop.run == Run::kScaled ? 0 : 1;
  std::fill(out + first * outputs, out + last * outputs, Number());
  for (std::size_t row = first; row < last; ++row) {
    for (std::size_t term = 0; term < loop.term_count; ++term) {
      const OffsetPair at = loop.rows[row] + loop.terms[term];
      for (std::size_t i = 0; i < loop.width; ++i) {
        const Number product = a[in_a(at) + i] * b[in_b(at) + i * b_stride];
        Number& result = out[row * outputs + i * out_stride];
        result = loop.reduction == Reduction::kSum ? result + product : std::max(result, product);
      }
    }
  }
}

}  // namespace hyperdo
