#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// A table that several hyperedges share.
struct SharedTable {
  std::string name;
  std::vector<double> values;
};

/// A hyperedge whose table is a shared one, with each entry raised to `weight`.
struct TiedHyperedge {
  HyperedgeId edge;
  std::size_t table = 0;
  double weight = 1;
};

/// Which of a model's parameters are tied.
struct Tying {
  std::vector<SharedTable> tables = {};
  /// In increasing order of `edge`.
  std::vector<TiedHyperedge> hyperedges = {};
};

/// A model whose tied hyperedges take their tables from `tying`, which it keeps for its file. In
/// all else it is an ordinary model, and one that is made from it has no ties. Throws InputError as
/// Model's constructor does, and for a repeated name or a power that a double cannot hold.
Model tied_model(std::vector<Variable> variables, std::vector<Potential> potentials, Tying tying);

}  // namespace hyperdo
