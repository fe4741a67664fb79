#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

namespace hyperdo {

/// A non-negative number with a double's precision, which neither overflows nor underflows.
class Wide {
 public:
  Wide() = default;
  /// `value`, which is finite, times two to the `exponent`.
  explicit Wide(double value, std::int64_t exponent = 0) : digits_(value), blocks_(0) {
    normalise();
    if (exponent == 0 || value == 0) return;
    digits_ = std::ldexp(digits_, static_cast<int>(exponent % kBlockBits));
    blocks_ += exponent / kBlockBits;
    normalise();
  }

  bool is_zero() const { return digits_ == 0; }
  double log() const {
    return std::log(digits_) + static_cast<double>(blocks_) * kBlockBits * std::numbers::ln2;
  }

  friend Wide operator*(Wide a, Wide b) {
    a.digits_ *= b.digits_;
    a.blocks_ += b.blocks_;
    a.normalise();
    return a;
  }
  /// `b` is not zero.
  friend Wide operator/(Wide a, Wide b) {
    a.digits_ /= b.digits_;
    a.blocks_ -= b.blocks_;
    a.normalise();
    return a;
  }
  friend Wide operator+(Wide a, Wide b) {
    if (a.blocks_ < b.blocks_) std::swap(a, b);
    if (a.blocks_ - b.blocks_ > 1) return a;
    a.digits_ += a.blocks_ == b.blocks_ ? b.digits_ : b.digits_ / kBlock;
    a.normalise();
    return a;
  }
  friend bool operator<(Wide a, Wide b) {
    return a.blocks_ != b.blocks_ ? a.blocks_ < b.blocks_ : a.digits_ < b.digits_;
  }

  /// The nearest double, which may be zero or infinite.
  explicit operator double() const {
    return std::ldexp(digits_,
                      kBlockBits * static_cast<int>(std::clamp<std::int64_t>(blocks_, -4, 4)));
  }

 private:
  static constexpr int kBlockBits = 512;
  static constexpr double kBlock = 0x1p512;
  static constexpr std::int64_t kZeroBlocks = std::numeric_limits<std::int64_t>::min() / 4;

  /// Brings the digits into [2^-256, 2^256), where a product or quotient of two is safe.
  void normalise() {
    if (digits_ == 0) {
      blocks_ = kZeroBlocks;
      return;
    }
    for (; digits_ < 0x1p-256; --blocks_) digits_ *= kBlock;
    for (; digits_ >= 0x1p256; ++blocks_) digits_ /= kBlock;
  }

  double digits_ = 0;
  std::int64_t blocks_ = kZeroBlocks;
};

}  // namespace hyperdo
