#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// A model as a Bayesian network, for the formats that hold nothing else.
struct BayesianNetwork {
  std::vector<Potential> tables;  ///< Table i has the head {i}, and its rows sum to one.
  std::vector<std::string> notices;
};

/// The network with the same distribution, also under interventions on variables without
/// neighbours. Noisy mechanisms stay as they are. Throws InputError, naming `format`, if a
/// component has no distribution for some states of its parents.
BayesianNetwork as_network(const Model& model, std::string_view format);

/// Adds a notice of a change to these variables that keeps the probabilities, if there are any.
void note_change(BayesianNetwork& network, const Model& model, std::vector<VertexId> variables,
                 std::string_view change);

/// Whether the model has variables, and no hyperedge has a tail.
bool is_undirected(const Model& model);

/// Steps `states` to the next row of a table, with the last of `parents` fastest.
void next_row(const Model& model, std::span<const VertexId> parents, std::span<std::size_t> states);

}  // namespace hyperdo
