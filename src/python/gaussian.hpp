#pragma once

#include "hyperdo/model/model.hpp"
#include "python/values.hpp"

/// Python's `Linear` and `Gaussian`, which take the place of a table.
namespace hyperdo::python {

bool is_linear(nb::handle value);
bool is_gaussian(nb::handle value);

/// From either. `named` has the variables.
Potential to_gaussian(const Model& named, Hyperedge edge, nb::handle value);
/// From a `Linear`, whose tail is what it names.
Potential to_linear_policy(const Model& model, VertexId effect, nb::handle value);

}  // namespace hyperdo::python
