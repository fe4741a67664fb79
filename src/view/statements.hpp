#pragma once

#include <string>

#include "hyperdo/graph/separation.hpp"

namespace hyperdo::view {

/// "a and b", or "{a, c} and b".
std::string both_sides(const Hypergraph& graph, const Independence& statement);

/// " given c, d", or nothing.
std::string given_clause(const Hypergraph& graph, const Independence& statement);

/// {"first": ["a"], "second": ["b"], "given": []}
std::string statement_json(const Hypergraph& graph, const Independence& statement);

}  // namespace hyperdo::view
