#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "hyperdo/core/ids.hpp"

/// Sets of vertices as lists in increasing order.
namespace hyperdo::sets {

using Set = std::vector<VertexId>;

inline Set sorted(Set vertices) {
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

inline bool has(const Set& set, VertexId vertex) {
  return std::binary_search(set.begin(), set.end(), vertex);
}

inline Set either(const Set& a, const Set& b) {
  Set result;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
  return result;
}

inline Set both(const Set& a, const Set& b) {
  Set result;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
  return result;
}

inline Set without(const Set& a, const Set& b) {
  Set result;
  std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
  return result;
}

}  // namespace hyperdo::sets
