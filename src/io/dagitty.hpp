#pragma once

#include "hyperdo/graph/pattern_text.hpp"
#include "io/formats.hpp"

namespace hyperdo {

/// A dag, or a pdag if directions are unknown. Throws InputError for a name that dagitty cannot
/// read, or for undecided edges beside lines.
Written write_dagitty(const StructureOrPattern& graph);

}  // namespace hyperdo
