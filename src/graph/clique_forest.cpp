#include "graph/clique_forest.hpp"

#include <algorithm>

namespace hyperdo {

CliqueForest clique_forest(const Lists<VertexId>& neighbours) {
  const std::size_t count = neighbours.size();
  std::vector<std::size_t> visited_neighbours(count);
  std::vector<bool> is_visited(count);
  std::vector<std::size_t> latest_clique(count);  // That of the neighbour visited last.
  // By number of visited neighbours. A vertex stays in the lower buckets that it has left.
  std::vector<std::vector<VertexId>> buckets(1);
  for (VertexId vertex; vertex < count; ++vertex) {
    if (!neighbours[vertex].empty()) buckets[0].push_back(vertex);
  }

  CliqueForest forest;
  std::vector<VertexId> shared;
  while (!buckets.empty()) {
    if (buckets.back().empty()) {
      buckets.pop_back();
      continue;
    }
    const VertexId vertex = buckets.back().back();
    buckets.back().pop_back();
    if (is_visited[vertex]) continue;
    is_visited[vertex] = true;

    shared.clear();
    for (const VertexId other : neighbours[vertex]) {
      if (is_visited[other]) shared.push_back(other);
    }
    if (forest.sizes.empty() || shared.size() < forest.sizes.back()) {
      forest.parents.push_back(shared.empty() ? forest.sizes.size() : latest_clique[vertex]);
      forest.sizes.push_back(shared.size());
      forest.separators.push_back(shared);
    }
    ++forest.sizes.back();

    for (const VertexId other : neighbours[vertex]) {
      if (is_visited[other]) continue;
      latest_clique[other] = forest.sizes.size() - 1;
      const std::size_t bucket = ++visited_neighbours[other];
      buckets.resize(std::max(buckets.size(), bucket + 1));
      buckets[bucket].push_back(other);
    }
  }
  return forest;
}

}  // namespace hyperdo
