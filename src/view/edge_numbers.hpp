#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"
#include "view/grid.hpp"

/// A Gaussian component's K, B and h, as numbers that people can read on its edges.
namespace hyperdo::view {

struct EdgeNumber {
  bool is_line = false;
  /// On a line, the partial correlation given the other members and the parents. On an arrow, what
  /// a unit of the parent adds to the child's mean given its other parents and its neighbours; or,
  /// from a category, what each state after the first adds. Empty if that depends on another
  /// category or an undecided edge.
  std::vector<double> values = {};
};

/// Of every edge into a measurement: by parent and child, or by a line's ends in increasing order.
using EdgeNumbers = std::map<std::pair<VertexId, VertexId>, EdgeNumber>;
EdgeNumbers edge_numbers(const Model& model, std::span<const Edge> undecided = {});

/// "0.5", "r = 0.3" or "yes: -7.5", with this many significant digits and at most `most` states.
std::string edge_label(const Model& model, const EdgeNumbers::value_type& edge, int digits,
                       std::size_t most);

Grid edge_grid(const Model& model, std::size_t most);
std::string edges_json(const Model& model);

/// The model's structure, with arrows and lines in place of Gaussian hyperedges. They say the same,
/// since a Gaussian term joins only pairs.
Structure pairwise_structure(const Model& model);

}  // namespace hyperdo::view
