#pragma once

#include <vector>

#include "learn/gaussian_errors.hpp"

namespace hyperdo::measured {

/// How one component appears in the record. It refers to its arguments.
class ComponentReport {
 public:
  /// Finds what the rows leave open. Throws LimitError if that is too much to list.
  ComponentReport(const Layout& layout, const MixedData& data, const Component& component);

  /// With its coverage, which gives only categories.
  const ComponentFit& fit() const { return fit_; }
  double parameter_count() const;

  /// Appends each member's equation, and then the partial correlations. Throws InputError if
  /// missing cells leave one open that the coverage does not account for.
  void add_coefficients(const Maximum& maximum, const Errors& errors,
                        std::vector<Coefficient>& coefficients) const;

 private:
  void find_gaps(std::size_t member, const std::vector<double>& cell_weights);

  const MixedData& data_;
  const Component& component_;
  ComponentFit fit_;
  std::vector<bool> responds_;
  /// By member, the contrasts' columns whose effect the rows do not determine.
  std::vector<Indices> open_;
};

}  // namespace hyperdo::measured
