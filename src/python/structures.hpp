#pragma once

#include <string>
#include <string_view>

#include "hyperdo/graph/pattern_text.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// From structure text, a path, a Hypergraph or a Model, or the native object of either.
Structure to_structure(nb::handle value, std::string_view what = "structure");

/// The same, or from a Pattern or what `learn` found.
StructureOrPattern to_structure_or_pattern(nb::handle value);

/// A string as it is, or a path's name.
std::string to_text_or_path(nb::handle value, std::string_view what);

}  // namespace hyperdo::python
