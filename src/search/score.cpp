#include "search/score.hpp"

#include <algorithm>
#include <cmath>

namespace hyperdo::search {

Prices prices_of(Criterion criterion, double rows, std::size_t variables) {
  const double half_log = std::log(std::max(rows, 1.0)) / 2;
  if (criterion == Criterion::kSparse) return {1, half_log + std::log(variables)};
  return {half_log, 0};
}

Neighbourhood PricedScore::around(VertexId child, std::span<const VertexId> parents) const {
  Neighbourhood near = score_.around(child, parents);
  for (VertexId v; v < near.gains.size(); ++v) near.gains[v] -= price_(v, child);
  for (const VertexId parent : parents) {
    near.gains[parent] += 2 * price_(parent, child);
    near.score -= price_(parent, child);
  }
  return near;
}

Parents toggled(Parents parents, VertexId vertex) {
  const auto place = std::ranges::lower_bound(parents, vertex);
  if (place != parents.end() && *place == vertex) {
    parents.erase(place);
  } else {
    parents.insert(place, vertex);
  }
  return parents;
}

}  // namespace hyperdo::search
