#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "table/loop.hpp"

namespace hyperdo {

/// One variable in the product of two tables.
struct Dimension {
  std::uint32_t variable;
  std::uint32_t size;
  /// In each operand; zero where the operand lacks the variable.
  std::array<std::uint32_t, 2> strides;
  /// Variables that stay for longer rank higher, and are laid out faster.
  std::uint32_t rank;
  bool is_kept;
};
using Dimensions = boost::container::small_vector<Dimension, 24>;

struct OperandTraits {
  double entries;
  /// The estimated share of entries that are not zero.
  double density;
  /// Whether a copy would be made for every query, rather than once.
  bool varies;
};

/// How to vectorise a product.
struct Layout {
  Run run = Run::kNone;
  /// The operand that plays the loop's `a`.
  std::size_t lead = 0;
  /// The dimensions that make up the run, fastest first, as positions in the product's.
  boost::container::small_vector<std::uint8_t, 12> axes;
  /// Which operands must first be copied so that they hold the run.
  std::array<bool, 2> copies{};
  bool skips_zeros = false;
  /// The estimated time, with the copies.
  double cycles = 0;
};

/// The quickest layout by a fixed estimate, which is the same on every processor. A kScaled or
/// kPaired run may include dimensions that are not kept: a second, smaller step reduces those.
Layout choose_layout(const Dimensions& dimensions, const std::array<OperandTraits, 2>& operands);

/// The estimated time of Run::kNone.
constexpr double scalar_cycles(double outputs, double terms) { return outputs * (1 + 1.2 * terms); }

}  // namespace hyperdo
