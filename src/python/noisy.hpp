#pragma once

#include "hyperdo/model/model.hpp"
#include "python/values.hpp"

/// hyperdo.Noisy, to and from the library's form.
namespace hyperdo::python {

bool is_noisy(nb::handle value);
Potential to_noisy(const Model& named, Hyperedge edge, nb::handle value);
/// None if the hyperedge has a table.
nb::object noisy_to_python(const Model& model, HyperedgeId edge);

}  // namespace hyperdo::python
