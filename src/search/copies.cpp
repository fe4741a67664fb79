#include "search/copies.hpp"

#include <algorithm>

namespace hyperdo::search {
namespace {

/// It stops at the first row that says no, which is nearly always one of the first.
bool is_renaming(const Rows& rows, VertexId first, VertexId second) {
  if (rows.state_counts[first] != rows.state_counts[second]) return false;
  thread_local std::vector<Code> forth;
  thread_local std::vector<Code> back;
  forth.assign(rows.state_counts[first], kMissingCode);
  back.assign(forth.size(), kMissingCode);
  std::size_t states_seen = 0;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const Code a = rows.columns[first][row];
    const Code b = rows.columns[second][row];
    if (a == kMissingCode || b == kMissingCode) {
      if (a != b) return false;
    } else if (forth[a] != b) {
      if (forth[a] != kMissingCode || back[b] != kMissingCode) return false;
      forth[a] = b;
      back[b] = a;
      ++states_seen;
    }
  }
  return states_seen > 1;
}

bool are_known_alike(const Knowledge& knowledge, std::size_t count, VertexId first,
                     VertexId second) {
  for (VertexId other; other < count; ++other) {
    if (other == first || other == second) continue;
    if ((knowledge.allows(second, other) && !knowledge.allows(first, other)) ||
        (knowledge.allows(other, second) && !knowledge.allows(other, first)) ||
        knowledge.requires_adjacency(second, other)) {
      return false;
    }
  }
  return knowledge.allows(first, second);
}

}  // namespace

std::vector<Edge> attach_copies(const Rows& rows, const Regimes& regimes, Knowledge& knowledge) {
  const std::size_t count = rows.columns.size() - (regimes.size() > 1 ? 1 : 0);
  std::vector<bool> is_settled(count);
  for (const auto& set : regimes) {
    for (const VertexId v : set) is_settled[v] = true;
  }
  for (VertexId v; v < count; ++v) is_settled[v] = is_settled[v] || rows.is_measurement(v);
  std::vector<Edge> copies;
  for (VertexId first; first < count; ++first) {
    for (VertexId copy(first + 1); copy < count && !is_settled[first]; ++copy) {
      if (is_settled[copy] || !is_renaming(rows, first, copy) ||
          !are_known_alike(knowledge, count, first, copy)) {
        continue;
      }
      is_settled[copy] = true;
      copies.push_back({first, copy});
      for (VertexId other; other < count; ++other) {
        if (other == first) continue;
        knowledge.forbid(copy, other);
        knowledge.forbid(other, copy);
      }
    }
  }
  return copies;
}

}  // namespace hyperdo::search
