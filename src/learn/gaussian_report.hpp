#pragma once

#include <map>
#include <vector>

#include "learn/gaussian_errors.hpp"

namespace hyperdo::measured {

/// For each setting of the categories, as the contrasts' columns that are 1, the weight of its
/// rows.
using ShownSettings = std::map<Indices, double>;

/// Of the rows that show the member respond, and have the categories that act on it.
ShownSettings shown_settings(const MixedData& data, const Component& component, std::size_t member);
/// Over all the component's columns, with zeros for the measurements.
Matrix contrast_products(const Component& component, const ShownSettings& shown);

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
  void find_gaps(std::size_t member);

  const MixedData& data_;
  const Component& component_;
  ComponentFit fit_;
  std::vector<bool> responds_;
  /// By member, the contrasts' columns whose effect the rows do not determine.
  std::vector<Indices> open_;
};

}  // namespace hyperdo::measured
