#pragma once

#include "hyperdo/graph/pattern_text.hpp"
#include "hyperdo/search/learn.hpp"

namespace hyperdo {

/// What was learned, as the graph to save, fit, draw or compare. What is undecided stays so.
StructureOrPattern graph_of(const Learned& learned, const Progress& progress = {});

}  // namespace hyperdo
