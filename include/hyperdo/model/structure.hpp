#pragma once

#include "hyperdo/graph/pattern_text.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// The model's hyperedges and states, without the numbers. What its fit hid stays hidden.
Structure structure_of(const Model& model);

/// The same, as a class member if the fit left edges undecided.
StructureOrPattern graph_of(const Model& model);

}  // namespace hyperdo
