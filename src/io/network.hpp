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

/// The network with the same distribution under every intervention. Throws InputError, naming
/// `format`, if a component has several variables or a row is all zeros.
BayesianNetwork as_network(const Model& model, std::string_view format);

/// Steps `states` to the next row of a table, with the last of `parents` fastest.
void next_row(const Model& model, std::span<const VertexId> parents, std::span<std::size_t> states);

}  // namespace hyperdo
