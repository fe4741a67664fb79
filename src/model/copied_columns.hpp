#pragma once

#include <optional>
#include <span>

#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"

/// Of two columns that copy each other, either could have the other's edges. A learned structure
/// hangs one on the other by an undecided edge, and no way to direct that edge shows the doubt.
namespace hyperdo {

/// An undecided edge between a treated variable and its copy in the data of the fit, if either may
/// affect `asked`.
std::optional<Edge> deciding_copy(const Model& model, std::span<const Edge> undecided,
                                  std::span<const VertexId> asked,
                                  std::span<const VertexId> treated);

/// Throws NoAnswerError if there is such an edge.
void refuse_copy(const Model& model, std::optional<Edge> edge);

}  // namespace hyperdo
