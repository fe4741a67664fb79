#include "search/cross_tables.hpp"

#include <algorithm>
#include <array>

#include "hyperdo/core/parallel.hpp"
#include "table/bit_sets.hpp"

namespace hyperdo::search {
namespace {

/// Bit sets cost a pass over their words for each cell, so larger tables are counted by rows.
constexpr std::size_t kMostCellsByBits = 200;
constexpr std::size_t kMostStatesByBits = 32;

}  // namespace

CrossTables::CrossTables(const Rows& rows)
    : rows_(rows),
      words_((rows.size / (64 * kBitSetStep) + 1) * kBitSetStep),
      columns_(rows.columns.size()) {
  parallel_for(columns_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      columns_[i] = summarise(rows.columns[i], rows.state_counts[i]);
    }
  });
}

CrossTables::Column CrossTables::summarise(std::span<const Code> codes, std::size_t states) const {
  Column column;
  // Missing cells count as one more state here.
  std::vector<std::size_t> sizes(states + 1);
  if (rows_.weights.empty() && states <= kMostStatesByBits) {
    column.bits.resize(sizes.size() * words_);
    // Neighbouring rows go to different words, so that they do not wait for one another.
    for (std::uint64_t bit = 1; !codes.empty(); bit <<= 1U) {
      const std::size_t run = std::min(words_, codes.size());
      for (std::size_t i = 0, words = words_; i < run; ++i) {
        column.bits[std::min<std::size_t>(codes[i], states) * words + i] |= bit;
      }
      codes = codes.subspan(run);
    }
    for (std::size_t state = 0; state <= states; ++state) {
      const std::uint64_t* bits = &column.bits[state * words_];
      sizes[state] = intersect_bits(bits, bits, words_);
    }
  } else {
    for (const Code code : codes) ++sizes[std::min<std::size_t>(code, states)];
  }
  column.has_missing = sizes.back() > 0;
  sizes.pop_back();
  column.states_seen = states - std::ranges::count(sizes, 0U);
  if (!column.bits.empty()) column.sizes = std::move(sizes);
  return column;
}

void CrossTables::count(std::span<const std::size_t> axes, std::span<double> table) const {
  std::ranges::fill(table, 0);
  const auto lacks_bits = [&](std::size_t axis) { return columns_[axis].bits.empty(); };
  if (table.size() > kMostCellsByBits || std::ranges::any_of(axes, lacks_bits)) {
    return count_rows(axes, table);
  }
  thread_local std::vector<std::uint64_t> scratch;
  scratch.resize(std::max(scratch.size(), axes.size() * words_));
  const Column& column = columns_[axes[0]];
  const std::size_t stride = table.size() / column.sizes.size();
  for (std::size_t state = 0; state < column.sizes.size(); ++state) {
    count_bits(axes.subspan(1), &column.bits[state * words_], column.sizes[state], scratch.data(),
               table.subspan(state * stride, stride));
  }
}

void CrossTables::count_bits(std::span<const std::size_t> axes, const std::uint64_t* mask,
                             std::size_t size, std::uint64_t* scratch,
                             std::span<double> table) const {
  const Column& column = columns_[axes[0]];
  const std::size_t states = column.sizes.size();
  const std::size_t stride = table.size() / states;
  for (std::size_t state = 0; state < states && size > 0; ++state) {
    const std::uint64_t* bits = &column.bits[state * words_];
    std::size_t found = size;
    if (axes.size() > 1) {
      found = intersect_bits(mask, bits, words_, scratch);
      count_bits(axes.subspan(1), scratch, found, scratch + words_,
                 table.subspan(state * stride, stride));
    } else {
      if (state + 1 < states || column.has_missing) found = intersect_bits(mask, bits, words_);
      table[state] = static_cast<double>(found);
    }
    size -= found;
  }
}

void CrossTables::find_cells(std::span<const std::size_t> axes, std::size_t start, Code spare,
                             std::span<Code> cells) const {
  std::ranges::fill(cells, 0);
  for (const std::size_t axis : axes) {
    const Code* codes = &rows_.columns[axis][start];
    const auto states = static_cast<Code>(rows_.state_counts[axis]);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = static_cast<Code>(std::uint32_t{cells[i]} * states + codes[i]);
    }
  }
  for (const std::size_t axis : axes) {
    if (!columns_[axis].has_missing) continue;
    const Code* codes = &rows_.columns[axis][start];
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = codes[i] == kMissingCode ? spare : cells[i];
  }
}

void CrossTables::count_rows(std::span<const std::size_t> axes, std::span<double> table) const {
  // Neighbouring rows often share a cell, and with a
  // counter each they do not wait for one another.
  constexpr std::size_t kCounters = 2;
  constexpr std::size_t kBlock = 2048;
  thread_local std::vector<double> counters;
  counters.assign((table.size() + 1) * kCounters, 0);
  std::array<Code, kBlock> cells{};
  for (std::size_t start = 0; start < rows_.size; start += kBlock) {
    const std::size_t size = std::min(kBlock, rows_.size - start);
    find_cells(axes, start, static_cast<Code>(table.size()), std::span(cells).first(size));
    const auto add = [&, sums = counters.data()](const auto& weight) {
      std::size_t i = 0;
      for (; i + kCounters <= size; i += kCounters) {
        for (std::size_t k = 0; k < kCounters; ++k) {
          sums[cells[i + k] * kCounters + k] += weight(i + k);
        }
      }
      for (; i < size; ++i) sums[cells[i] * kCounters] += weight(i);
    };
    if (rows_.weights.empty()) {
      add([](std::size_t) { return 1.0; });
    } else {
      add([weights = &rows_.weights[start]](std::size_t i) { return weights[i]; });
    }
  }
  for (std::size_t i = 0; i < table.size() * kCounters; ++i) table[i / kCounters] += counters[i];
}

}  // namespace hyperdo::search
