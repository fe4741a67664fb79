#pragma once

#include <optional>
#include <span>

#include "hyperdo/infer/engine.hpp"

namespace hyperdo {

/// `Engine::most_probable` by branch and bound, for when summing before maximising needs too large
/// a table, as it does over the causes of a noisy effect. No setting is likelier than a set that
/// holds it, so marginals rule states out. That is exact, and quick if the answer is fairly
/// probable. Nothing if it has not finished within a few seconds' arithmetic.
std::optional<Explanation> search_explanation(const Engine& engine,
                                              std::span<const VertexId> targets,
                                              const Conditions& conditions,
                                              const QueryOptions& options);

}  // namespace hyperdo
