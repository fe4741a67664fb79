#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "hyperdo/model/gaussian.hpp"

/// Gaussian terms as people write them. `named` has the variables. Both functions throw InputError
/// for a list of the wrong length, and LimitError for intercepts past the limit of a file.
namespace hyperdo {

/// Laid out as in `GaussianTerm`. A list that is absent is all zeros.
struct WrittenTerm {
  std::optional<std::vector<double>> precision = {};
  std::optional<std::vector<double>> slopes = {};
  std::optional<std::vector<double>> intercepts = {};
  bool is_exact = false;
};

Potential gaussian_potential(const Model& named, Hyperedge edge, WrittenTerm written);

/// What `linear_mechanism` takes.
struct WrittenLinear {
  /// One for each measurement in the tail.
  std::vector<std::pair<VertexId, double>> slopes = {};
  std::optional<std::vector<double>> intercepts = {};
  double variance = 0;
};

Potential linear_potential(const Model& named, Hyperedge edge, WrittenLinear written);

/// Refuses a second linear mechanism of one effect: their densities would multiply, where people
/// expect their means to add up.
class LinearEffects {
 public:
  void add(const Model& named, const Potential& mechanism);

 private:
  std::set<VertexId> effects_;
};

/// Throws InputError, with `remedy`, if a table is given to a head that holds only measurements.
void refuse_measured_table(const Model& named, const Hyperedge& edge, std::string_view remedy);

}  // namespace hyperdo
