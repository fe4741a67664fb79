#pragma once

#include <string_view>

#include "hyperdo/graph/structure.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// From structure text, a path, a Hypergraph or a Model, or the native object of either.
Structure to_structure(nb::handle value, std::string_view what = "structure");

}  // namespace hyperdo::python
