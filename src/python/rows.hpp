#pragma once

#include "hyperdo/infer/query.hpp"
#include "python/values.hpp"

namespace hyperdo::python {

/// Evidence from a data frame, or from a list of mappings of variables to states.
EvidenceRows to_rows(const Model& model, nb::handle rows);

}  // namespace hyperdo::python
