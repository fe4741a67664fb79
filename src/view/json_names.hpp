#pragma once

#include <span>
#include <string>

#include "hyperdo/core/names.hpp"
#include "hyperdo/graph/structure.hpp"

namespace hyperdo::view::json {

/// ["a", "b"]
std::string vertices(const Names& names, std::span<const VertexId> ids);

/// [["a", "b"], ["b", "c"]]
std::string edges(const Names& names, std::span<const Edge> pairs);

}  // namespace hyperdo::view::json
