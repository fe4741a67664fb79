#pragma once

#include <span>
#include <string_view>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

InputError hyperedge_fault(const Hypergraph& graph, HyperedgeId edge, std::string_view what);

/// Whether the hyperedge is Gaussian. Throws InputError if it lets a measurement act on a category,
/// or is Gaussian and has bad numbers.
bool check_family(const Hypergraph& graph, HyperedgeId edge, std::span<const Variable> variables,
                  const Potential& potential);

}  // namespace hyperdo
