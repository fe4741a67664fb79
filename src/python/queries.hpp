#pragma once

#include "hyperdo/infer/query.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// From the keywords `given`, `do` and `likelihood`.
Conditions to_conditions(const Model& model, nb::handle given, nb::handle intervention,
                         nb::handle likelihood);

/// In bytes; None is the default limit.
double to_memory_limit(nb::handle value);

}  // namespace hyperdo::python
