#pragma once

#include "hyperdo/infer/query.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// From the keywords `given`, `do`, `likelihood`, `shift` and `policy`.
Conditions to_conditions(const Model& model, nb::handle given, nb::handle intervention,
                         nb::handle likelihood, nb::handle shift = Py_None,
                         nb::handle policy = Py_None);

/// In bytes; None is the default limit.
double to_memory_limit(nb::handle value);

/// From the keyword `interval`: a number, or True for the usual level.
double to_level(nb::handle value);

}  // namespace hyperdo::python
