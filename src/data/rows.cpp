#include "hyperdo/data/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace hyperdo {
namespace {

/// Rows are packed this many at a time, so that their keys stay in the cache.
constexpr std::size_t kBlockRows = 1024;
constexpr int kLaneBits = 16;
constexpr std::size_t kLanesInWord = 4;

/// A field holds the code plus one, so that a missing cell wraps to zero.
int field_bits(std::size_t state_count) { return static_cast<int>(std::bit_width(state_count)); }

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
  lay_out(chunk);
  if (weights.empty()) weights = chunk.weights;
  if (key_bits_ <= kLaneBits && std::size_t{1} << key_bits_ <= 2 * chunk.size) {
    add_by_histogram(chunk, weights);
  } else {
    add_by_hashing(chunk, weights);
  }
}

/// Widens the fields that the chunk's states have outgrown, and packs the known keys anew.
void Counter::lay_out(const Rows& chunk) {
  const bool fits = std::ranges::all_of(fields_, [&](const Field& field) {
    return field_bits(chunk.state_counts[field.column]) <= field_bits(field.state_count);
  });
  Rows known;
  if (!fits && !totals_.empty()) known = Counter(*this).finish();
  for (Field& field : fields_) {
    field.state_count = std::max(field.state_count, chunk.state_counts[field.column]);
  }
  if (fits) return;

  std::size_t lane = 0;
  int used = 0;
  for (Field& field : fields_) {
    if (used + std::max(1, field_bits(field.state_count)) > kLaneBits) {
      ++lane;
      used = 0;
    }
    field.lane = lane;
    field.shift = std::exchange(used, used + field_bits(field.state_count));
  }
  key_bits_ = lane * kLaneBits + std::max(used, 1);
  key_words_ = lane / kLanesInWord + 1;
  keys_.clear();
  totals_.clear();
  slots_.clear();
  if (known.size == 0) return;
  Rows placed{known.size, std::vector<std::vector<Code>>(chunk.columns.size())};
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    placed.columns[fields_[i].column] = std::move(known.columns[i]);
  }
  add_by_hashing(placed, known.weights);
}

void Counter::pack(const Rows& chunk, std::span<const Field> fields, std::size_t first_row,
                   std::span<Code> lane) {
  std::ranges::fill(lane, 0);
  for (const Field& field : fields) {
    const Code* codes = chunk.columns[field.column].data() + first_row;
    // Compilers keep a product in 16 bits, but widen a shift.
    const auto unit = static_cast<Code>(1U << field.shift);
    for (std::size_t row = 0; row < lane.size(); ++row) {
      lane[row] += static_cast<Code>((codes[row] + 1U) * unit);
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
  std::array<Code, kBlockRows> lane;
  std::array<std::uint32_t, kBlockRows> hashes;
  std::vector<std::uint64_t> keys;
  for (std::size_t first = 0; first < chunk.size; first += kBlockRows) {
    const std::size_t size = std::min(kBlockRows, chunk.size - first);
    keys.assign(size * key_words_, 0);
    for (auto field = fields_.begin(); field != fields_.end();) {
      const std::size_t index = field->lane;
      const auto end =
          std::find_if(field, fields_.end(), [&](const Field& f) { return f.lane != index; });
      pack(chunk, {field, end}, first, {lane.data(), size});
      const std::size_t words = key_words_;
      for (std::size_t row = 0; row < size; ++row) {
        keys[row * words + index / kLanesInWord] |= std::uint64_t{lane[row]}
                                                    << (index % kLanesInWord * kLaneBits);
      }
      field = end;
    }
    make_room(size);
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
  totals_.reserve(slots_.size() / 2);
  keys_.reserve(slots_.size() / 2 * key_words_);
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
    const auto mask = static_cast<Code>((1U << field_bits(field.state_count)) - 1);
    const int shift = field.shift & (kLaneBits - 1);
    for (Code& code : rows.columns.emplace_back(lane)) {
      code = static_cast<Code>(((code >> shift) & mask) - 1);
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
