#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/names.hpp"
#include "hyperdo/graph/equivalence.hpp"

/// Matching the vertices of two structures by name.
namespace hyperdo {

/// A vertex that only one side has, if there is one.
inline std::optional<Witness> vertex_witness(const Names& first, const Names& second) {
  for (const bool is_first : {true, false}) {
    for (const std::string& name : (is_first ? first : second).all()) {
      if (!(is_first ? second : first).find(name)) {
        return Witness{Witness::Kind::kVertex, is_first, {name}};
      }
    }
  }
  return std::nullopt;
}

/// The id in `to` of each vertex of `from`. They must all be there.
inline std::vector<VertexId> matching_ids(const Names& from, const Names& to) {
  std::vector<VertexId> ids;
  for (const std::string& name : from.all()) ids.emplace_back(to.find(name).value());
  return ids;
}

inline std::vector<std::string> names_of(const Names& names, std::span<const VertexId> vertices) {
  std::vector<std::string> found;
  for (const VertexId vertex : vertices) found.push_back(names[vertex]);
  return found;
}

}  // namespace hyperdo
