#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hyperdo {

/// A matrix of zeros and ones, packed so that whole rows are added at a time.
class FlagRows {
 public:
  /// All zeros.
  FlagRows(std::size_t row_count, std::size_t width);

  /// The width, rounded up to what `sum` writes.
  std::size_t padded_width() const { return 2 * stride_; }

  /// The flags of one column lie `stride()` bytes apart, and are set by adding `unit`.
  struct Column {
    std::uint8_t* first;
    std::uint8_t unit;
  };
  Column column(std::size_t position);
  std::size_t stride() const { return stride_; }

  /// Each column's sum over these rows.
  void sum(std::span<const std::uint32_t> rows, std::span<std::uint32_t> totals) const;
  /// The same, with each row multiplied by its entry in `weights`.
  void sum(std::span<const std::uint32_t> rows, std::span<const double> weights,
           std::span<double> totals) const;

  /// A row is a run of blocks. A block's low nibbles hold its first columns, and the high the rest.
  struct alignas(32) Block {
    static constexpr std::size_t kBytes = 32;
    std::uint8_t bytes[kBytes];
  };

 private:
  std::size_t stride_;
  std::vector<Block> blocks_;
};

}  // namespace hyperdo
