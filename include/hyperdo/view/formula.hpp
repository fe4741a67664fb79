#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/hypergraph.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// How `graph` factorises, after an intervention on the vertices `intervened` if there are any.
/// The product over chain components is followed by a line for each, with its own normaliser:
///
///     p(a, b, c) = p(a) p(b, c | a)
///       p(a) = ψ1(a) / Z1
///       p(b, c | a) = ψ2(a, b) ψ3(b, c) / Z2(a)
///
/// Potentials are numbered as the hyperedges of `graph`, from 1, whatever the intervention. With
/// `max_rows`, only that many components are spelled out, and long lists are cut short.
std::string factorisation(const Hypergraph& graph, std::span<const VertexId> intervened = {},
                          std::size_t max_rows = kAllRows);

/// The same in full, as an `aligned` environment of amsmath with each normaliser as a sum.
std::string latex_factorisation(const Hypergraph& graph, std::span<const VertexId> intervened = {});

}  // namespace hyperdo
