#include "search/family_rows.hpp"

#include <algorithm>
#include <utility>

namespace hyperdo::search {
namespace {

/// Neighbouring rows often share a cell. With a counter each, they do not wait for one another.
constexpr std::size_t kCountersPerCell = 4;

template <class Visit>
void for_each_counter(std::span<const Code> cells, std::uint32_t* counters, const Visit& visit) {
  std::size_t row = 0;
  for (; row + kCountersPerCell <= cells.size(); row += kCountersPerCell) {
    for (std::size_t k = 0; k < kCountersPerCell; ++k) {
      visit(counters[cells[row + k] * kCountersPerCell + k], row + k);
    }
  }
  for (; row < cells.size(); ++row) visit(counters[cells[row] * kCountersPerCell], row);
}

}  // namespace

void FamilyRows::sort(const Rows& rows, const Regimes& regimes, VertexId child,
                      std::span<const VertexId> parents) {
  cells_ = rows.columns[child];
  auto count = static_cast<Code>(rows.state_counts[child]);
  for (std::size_t i = parents.size(); i-- > 0;) {
    const Code* codes = rows.columns[parents[i]].data();
    for (Code& cell : cells_) cell += *codes++ * count;
    count *= rows.state_counts[parents[i]];
  }
  std::vector<Code> floors;
  for (const auto& set : regimes) floors.push_back(std::ranges::count(set, child) ? count : 0);
  if (std::ranges::max(floors) > 0) {
    std::ranges::transform(cells_, rows.columns.back(), cells_.begin(),
                           [&](Code cell, Code regime) { return std::max(cell, floors[regime]); });
  }

  places_.assign((count + 1) * kCountersPerCell, 0);
  for_each_counter(cells_, places_.data(), [](std::uint32_t& size, std::size_t) { ++size; });
  starts_.clear();
  std::uint32_t next = 0;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (i % kCountersPerCell == 0) starts_.push_back(next);
    next += std::exchange(places_[i], next);
  }
  starts_.push_back(next);
  sorted_.resize(rows.size);
  for_each_counter(cells_, places_.data(),
                   [sorted = sorted_.data()](std::uint32_t& place, std::size_t row) {
                     sorted[place++] = static_cast<std::uint32_t>(row);
                   });
}

}  // namespace hyperdo::search
