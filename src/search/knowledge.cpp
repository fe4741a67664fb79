#include "search/knowledge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hyperdo/core/error.hpp"

namespace hyperdo::search {

Knowledge::Knowledge(std::size_t variable_count)
    : count_(variable_count), is_forbidden_(count_ * count_), required_(count_) {}

void Knowledge::require_adjacency(VertexId first, VertexId second) {
  if (requires_adjacency(first, second)) return;
  required_[first].insert(std::ranges::lower_bound(required_[first], second), second);
  required_[second].insert(std::ranges::lower_bound(required_[second], first), first);
}

bool Knowledge::requires_adjacency(VertexId first, VertexId second) const {
  return std::ranges::binary_search(required_[first], second);
}

std::vector<VertexId> Knowledge::order(const Names& names) const {
  std::vector<Edge> arrows;
  std::vector<std::size_t> one_way_parents(count_);
  std::vector<VertexId> waiting;
  for (VertexId to; to < count_; ++to) {
    for (const VertexId from : required_[to]) {
      if (!allows_adjacency(from, to)) {
        throw InputError(fmt::format(
            "the edge between '{}' and '{}' is required, but forbidden edges or tiers rule it out; "
            "drop one of them",
            names[from], names[to]));
      }
      if (!allows(to, from)) arrows.push_back({from, to});
    }
    for (VertexId from; from < count_; ++from) {
      one_way_parents[to] += allows(from, to) && !allows(to, from);
    }
    waiting.push_back(to);
  }
  const Structure required_arrows(Statements{names, arrows});  // It spells out any cycle.
  std::ranges::stable_sort(waiting, {}, [&](VertexId v) { return one_way_parents[v]; });

  std::vector<VertexId> order;
  std::vector<bool> is_placed(count_);
  const auto is_ready = [&](VertexId to) {
    return std::ranges::all_of(required_[to],
                               [&](VertexId from) { return is_placed[from] || allows(to, from); });
  };
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, is_ready);
    is_placed[*next] = true;
    order.push_back(*next);
    waiting.erase(next);
  }
  return order;
}

}  // namespace hyperdo::search
