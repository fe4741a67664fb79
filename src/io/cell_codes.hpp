#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/data/rows.hpp"

namespace hyperdo {

/// The codes of the cells that a column has had, by their bytes. Cells lie in a TextStream's
/// window, so that short ones can be compared as two words.
class CellCodes {
 public:
  /// Null if the cell is new.
  const Code* find(std::string_view cell) const {
    const Key key = key_of(cell);
    for (std::size_t at = slot_of(key);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.key == key && (cell.size() <= kKeyBytes || cells_[slot.cell] == cell)) [[likely]] {
        return &slot.code;
      }
      if (slot.key.size == kUnused) return nullptr;
    }
  }

  /// Does nothing once there are as many cells as there can be codes.
  void insert(std::string_view cell, Code code) {
    if (cells_.size() == kMissingCode) return;
    if (slots_.size() < kSlotsPerCell * (cells_.size() + 1)) {
      --shift_;
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.key.size != kUnused) place(slot);
      }
    }
    place({key_of(cell), static_cast<Code>(cells_.size()), code});
    cells_.emplace_back(cell);
  }

 private:
  static constexpr std::size_t kKeyBytes = 16;
  static constexpr std::size_t kUnused = SIZE_MAX;
  /// So sparse that few look-ups take a second step, which would be hard to predict.
  static constexpr std::size_t kSlotsPerCell = 8;

  struct Key {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::size_t size = kUnused;
    bool operator==(const Key&) const = default;
  };
  struct Slot {
    Key key;
    Code cell = 0;
    Code code = 0;
  };

  static std::uint64_t word_at(const void* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static Key key_of(std::string_view cell) {
    const char* const bytes = cell.data();
    if (cell.size() > kKeyBytes) [[unlikely]] {
      return {word_at(bytes), std::hash<std::string_view>()(cell), cell.size()};
    }
    static constexpr std::array<std::uint64_t, 4> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char* mask = reinterpret_cast<const char*>(&kOnesThenZeros) + kKeyBytes - cell.size();
    return {word_at(bytes) & word_at(mask), word_at(bytes + 8) & word_at(mask + 8), cell.size()};
  }

  std::size_t slot_of(const Key& key) const {
    return ((key.head ^ std::rotl(key.tail, 29)) * 0x9E3779B97F4A7C15U) >> shift_;
  }

  void place(const Slot& slot) {
    std::size_t at = slot_of(slot.key);
    while (slots_[at].key.size != kUnused) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(32);
  unsigned shift_ = 64 - 5;
  std::vector<std::string> cells_;
};

}  // namespace hyperdo
