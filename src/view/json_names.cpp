#include "view/json_names.hpp"

#include <array>

#include "view/json.hpp"

namespace hyperdo::view::json {

std::string vertices(const Names& names, std::span<const VertexId> ids) {
  return array(ids.size(), [&](std::size_t i) { return string(names[ids[i]]); });
}

std::string edges(const Names& names, std::span<const Edge> pairs) {
  return array(pairs.size(), [&](std::size_t i) {
    return vertices(names, std::array{pairs[i].first, pairs[i].second});
  });
}

}  // namespace hyperdo::view::json
