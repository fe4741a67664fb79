#include "hyperdo/data/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

namespace hyperdo {
namespace {

/// Rows are packed this many at a time, so that their keys stay in the cache.
constexpr std::size_t kBlockRows = 1024;
constexpr int kLaneBits = 16;
constexpr std::size_t kLanesInWord = 4;

/// With more columns than this, short keys repay a search for missing cells.
constexpr std::size_t kFewColumns = 4;

bool has_missing_cell(const std::vector<Code>& codes) {
  Code any = 0;
  for (const Code code : codes) any |= code == kMissingCode ? kMissingCode : Code{0};
  return any != 0;
}

Code mask_of(int bits) { return static_cast<Code>((1U << bits) - 1); }

std::uint32_t hash_of(std::span<const std::uint64_t> key) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32U;
  }
  return static_cast<std::uint32_t>((hash * 0xD6E8FEB86659FD93U) >> 32U);
}

std::vector<std::size_t> all_columns(const Rows& rows) {
  std::vector<std::size_t> columns(rows.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace

Counter::Counter(const std::vector<std::size_t>& columns) : fields_(columns.size()) {
  for (std::size_t i = 0; i < columns.size(); ++i) fields_[i].column = columns[i];
}

void Counter::add(const Rows& chunk, std::span<const double> weights) {
  widen_for(chunk);
  if (weights.empty()) weights = chunk.weights;
  if (key_bits_ <= kLaneBits && std::size_t{1} << key_bits_ <= 2 * chunk.size) {
    add_by_histogram(chunk, weights);
  } else {
    add_by_hashing(chunk, weights);
  }
}

/// Widens the fields that the chunk's states have outgrown, and packs the known keys anew.
void Counter::widen_for(const Rows& chunk) {
  std::optional<Rows> known;
  for (Field& field : fields_) {
    const std::size_t states = std::max(field.state_count, chunk.state_counts[field.column]);
    const bool may_be_missing = field.may_be_missing || fields_.size() <= kFewColumns ||
                                !std::has_single_bit(states) ||
                                has_missing_cell(chunk.columns[field.column]);
    const int bits = std::max<int>(1, std::bit_width(may_be_missing ? states : states - 1));
    if (bits > field.bits && !known) known = totals_.empty() ? Rows() : Counter(*this).finish();
    field.state_count = states;
    field.bits = bits;
    field.may_be_missing = may_be_missing;
  }
  if (!known) return;
  lay_out();
  if (known->size == 0) return;
  Rows placed{known->size, std::vector<std::vector<Code>>(chunk.columns.size())};
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    placed.columns[fields_[i].column] = std::move(known->columns[i]);
  }
  add_by_hashing(placed, known->weights);
}

void Counter::lay_out() {
  std::size_t lane = 0;
  int used = 0;
  for (Field& field : fields_) {
    if (used + field.bits > kLaneBits) {
      ++lane;
      used = 0;
    }
    field.lane = lane;
    field.shift = std::exchange(used, used + field.bits);
  }
  key_bits_ = lane * kLaneBits + used;
  key_words_ = lane / kLanesInWord + 1;
  keys_.clear();
  totals_.clear();
  slots_.clear();
}

void Counter::pack(const Rows& chunk, std::span<const Field> fields, std::size_t first_row,
                   std::span<Code> lane) {
  std::ranges::fill(lane, 0);
  for (const Field& field : fields) {
    const Code* codes = chunk.columns[field.column].data() + first_row;
    // Compilers keep a product in 16 bits, but widen a shift.
    const auto unit = static_cast<Code>(1U << field.shift);
    const Code mask = mask_of(field.bits);
#pragma GCC unroll 4
    for (std::size_t row = 0; row < lane.size(); ++row) {
      lane[row] += static_cast<Code>((codes[row] & mask) * unit);
    }
  }
}

void Counter::add_by_histogram(const Rows& chunk, std::span<const double> weights) {
  const std::size_t cells = std::size_t{1} << key_bits_;
  // Neighbouring rows, which are often alike, count in different copies and so need not wait.
  constexpr std::size_t kCopies = 4;
  const std::size_t stride = cells * kCopies * 4 <= chunk.size ? cells : 0;
  std::array<Code, kBlockRows> block;
  const auto fill = [&]<class Total>(Total, auto weight_of) {
    std::vector<Total> histogram(cells + stride * (kCopies - 1));
    Total* const totals = histogram.data();
    for (std::size_t first = 0; first < chunk.size; first += kBlockRows) {
      const std::span keys(block.data(), std::min(kBlockRows, chunk.size - first));
      pack(chunk, fields_, first, keys);
      std::size_t row = 0;
      for (; row + kCopies <= keys.size(); row += kCopies) {
        for (std::size_t copy = 0; copy < kCopies; ++copy) {
          (totals + copy * stride)[keys[row + copy]] += weight_of(first + row + copy);
        }
      }
      for (; row < keys.size(); ++row) totals[keys[row]] += weight_of(first + row);
    }
    for (std::size_t cell = histogram.size(); cell-- > cells;) totals[cell - cells] += totals[cell];
    make_room(cells - std::count(totals, totals + cells, Total{0}));
    for (std::uint64_t key = 0; key < cells; ++key) {
      if (totals[key] != 0) insert(&key, hash_of({&key, 1}), static_cast<double>(totals[key]));
    }
  };
  if (weights.empty()) {
    fill(std::size_t{}, [](std::size_t) { return 1; });
  } else {
    fill(0.0, [&](std::size_t row) { return weights[row]; });
  }
}

void Counter::add_by_hashing(const Rows& chunk, std::span<const double> weights) {
  std::array<std::array<Code, kBlockRows>, kLanesInWord> lanes;
  std::array<std::uint64_t, kBlockRows> word;
  std::array<std::uint32_t, kBlockRows> hashes;
  const std::size_t words = key_words_;
  const std::size_t known = totals_.size();
  std::vector<std::uint64_t> keys(std::min(kBlockRows, chunk.size) * words);
  for (std::size_t first = 0; first < chunk.size; first += kBlockRows) {
    const std::size_t size = std::min(kBlockRows, chunk.size - first);
    auto field = fields_.begin();
    for (std::size_t index = 0, lane = 0; index < words; ++index) {
      for (auto& codes : lanes) {
        const auto start = field;
        while (field != fields_.end() && field->lane == lane) ++field;
        pack(chunk, {start, field}, first, {codes.data(), size});
        ++lane;
      }
      for (std::size_t row = 0; row < size; ++row) {
        word[row] = lanes[0][row] | std::uint32_t{lanes[1][row]} << 16U |
                    std::uint64_t{lanes[2][row] | std::uint32_t{lanes[3][row]} << 16U} << 32U;
      }
      for (std::size_t row = 0; row < size; ++row) keys[row * words + index] = word[row];
    }
    // Growing step by step would cost more than the counting, so room follows the rate of new keys.
    const std::size_t expected =
        first == kBlockRows ? (totals_.size() - known) * (chunk.size / kBlockRows) / 2 : 0;
    make_room(std::max(size, expected));
    for (std::size_t row = 0; row < size; ++row) {
      hashes[row] = hash_of({&keys[row * key_words_], key_words_});
      __builtin_prefetch(&slots_[hashes[row] & (slots_.size() - 1)]);
    }
    for (std::size_t row = 0; row < size; ++row) {
      const double weight = weights.empty() ? 1 : weights[first + row];
      if (weight != 0) insert(&keys[row * key_words_], hashes[row], weight);
    }
  }
}

void Counter::make_room(std::size_t more_keys) {
  const std::size_t needed = 2 * (totals_.size() + more_keys);
  if (needed <= slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(needed)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.key == 0) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].key != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
  if (totals_.capacity() < slots_.size() / 2) {  // Spare memory costs nothing until it is written.
    totals_.reserve(2 * slots_.size());
    keys_.reserve(2 * slots_.size() * key_words_);
  }
}

inline void Counter::insert(const std::uint64_t* key, std::uint32_t hash, double weight) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  for (; slots_[at].key != 0; at = (at + 1) & mask) {
    const std::size_t known = slots_[at].key - 1;
    if (slots_[at].hash == hash &&
        std::equal(key, key + key_words_, &keys_[known * key_words_], std::equal_to())) {
      totals_[known] += weight;
      return;
    }
  }
  for (std::size_t word = 0; word < key_words_; ++word) keys_.push_back(key[word]);
  totals_.push_back(weight);
  slots_[at] = {hash, static_cast<std::uint32_t>(totals_.size())};
}

Rows Counter::finish_weights() && {
  return {.size = totals_.size(), .weights = std::move(totals_)};
}

Rows Counter::finish() && {
  Rows rows{.size = totals_.size(), .weights = std::move(totals_)};
  rows.columns.reserve(fields_.size());
  rows.state_counts.reserve(fields_.size());
  std::vector<Code> lane(rows.size);
  for (std::size_t unpacked = SIZE_MAX; const Field& field : fields_) {
    if (std::exchange(unpacked, field.lane) != field.lane) {
      for (std::size_t row = 0; row < rows.size; ++row) {
        lane[row] = static_cast<Code>(keys_[row * key_words_ + field.lane / kLanesInWord] >>
                                      (field.lane % kLanesInWord * kLaneBits));
      }
    }
    const Code mask = mask_of(field.bits);
    const Code missing = field.may_be_missing ? mask : kMissingCode;
    const int shift = field.shift & (kLaneBits - 1);
    for (Code& code : rows.columns.emplace_back(lane)) {
      const auto value = static_cast<Code>((code >> shift) & mask);
      code = value == missing ? kMissingCode : value;
    }
    rows.state_counts.push_back(field.state_count);
  }
  return rows;
}

Rows count(const Rows& rows, std::span<const std::size_t> columns,
           std::span<const double> weights) {
  Counter counter(std::vector(columns.begin(), columns.end()));
  counter.add(rows, weights);
  return std::move(counter).finish();
}

Rows count(const Rows& rows) { return count(rows, all_columns(rows)); }

}  // namespace hyperdo
