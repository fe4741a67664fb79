#include "learn/decomposable.hpp"

#include <algorithm>
#include <cstdint>
#include <queue>
#include <utility>

#include "table/strides.hpp"

namespace hyperdo {

/// Tarjan and Yannakakis's maximum cardinality search, started from the parents. If any order will
/// do, then so will that of always taking the hyperedge with the most variables reached.
std::optional<Decomposition> Decomposition::of(std::span<const std::size_t> sizes,
                                               std::size_t first_member,
                                               std::span<const std::vector<std::size_t>> scopes) {
  std::vector<std::vector<std::size_t>> edges_at(sizes.size());
  std::vector<std::size_t> reached(scopes.size());
  std::priority_queue<std::pair<std::size_t, std::size_t>> queue;
  for (std::size_t edge = 0; edge < scopes.size(); ++edge) {
    for (const std::size_t v : scopes[edge]) {
      edges_at[v].push_back(edge);
      if (v < first_member) ++reached[edge];
    }
    queue.emplace(reached[edge], edge);
  }
  // The parents are reached in step 0, and the members of order[i] in step i + 1.
  std::vector<std::size_t> step_of(first_member, 0);
  step_of.resize(sizes.size(), SIZE_MAX);
  std::vector<std::size_t> order;
  std::vector<bool> is_taken(scopes.size());
  Decomposition result;
  result.added_.resize(scopes.size());
  while (!queue.empty()) {
    const std::size_t edge = queue.top().second;
    queue.pop();
    if (is_taken[edge]) continue;
    is_taken[edge] = true;
    order.push_back(edge);

    const std::vector<std::size_t>& scope = scopes[edge];
    const auto strides = row_major_strides(scope, [&](std::size_t v) { return sizes[v]; });
    std::vector<std::size_t> shared;
    std::size_t latest = 0;
    for (std::size_t axis = 0; axis < scope.size(); ++axis) {
      const std::size_t v = scope[axis];
      if (step_of[v] != SIZE_MAX) {
        shared.push_back(v);
        latest = std::max(latest, step_of[v]);
        continue;
      }
      step_of[v] = order.size();
      result.added_[edge].push_back({sizes[v], strides[axis]});
      for (const std::size_t other : edges_at[v]) queue.emplace(++reached[other], other);
    }
    const auto is_held = [&](std::size_t v) {
      return std::ranges::count(scopes[order[latest - 1]], v) > 0;
    };
    if (latest > 0 && !std::ranges::all_of(shared, is_held)) return std::nullopt;
  }
  return result;
}

std::vector<double> Decomposition::totals(std::size_t edge, std::vector<double> counts) const {
  for (const auto& [size, stride] : added_[edge]) {
    for (std::size_t outer = 0; outer < counts.size(); outer += size * stride) {
      for (std::size_t first = outer; first < outer + stride; ++first) {
        for (std::size_t s = 1; s < size; ++s) counts[first] += counts[first + s * stride];
        for (std::size_t s = 1; s < size; ++s) counts[first + s * stride] = counts[first];
      }
    }
  }
  return counts;
}

Tables Decomposition::proportions(Tables margins) const {
  constexpr double kLeastProportion = 1e-14;
  for (std::size_t edge = 0; edge < margins.size(); ++edge) {
    double uniform = 1;
    for (const Axis& axis : added_[edge]) uniform /= static_cast<double>(axis.size);
    std::ranges::transform(margins[edge], totals(edge, margins[edge]), margins[edge].begin(),
                           [&](double count, double total) {
                             return total > 0 ? std::max(count / total, kLeastProportion) : uniform;
                           });
  }
  return margins;
}

/// A term's variance is the sum of those in each margin, less those in each table of totals. The
/// signs cancel the totals from any term that has an added member.
Tables Decomposition::variances_of_logs(Tables margins) const {
  for (std::size_t edge = 0; edge < margins.size(); ++edge) {
    const std::vector<double> all = totals(edge, margins[edge]);
    for (std::size_t cell = 0; cell < all.size(); ++cell) {
      double sign = -1;
      for (const auto& [size, stride] : added_[edge]) sign *= cell / stride % size > 0 ? -1 : 1;
      margins[edge][cell] = 1 / margins[edge][cell] + sign / all[cell];
    }
  }
  return margins;
}

}  // namespace hyperdo
