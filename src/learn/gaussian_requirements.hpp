#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "hyperdo/graph/structure.hpp"
#include "learn/gaussian_products.hpp"

/// What tests and scores need of measurements. All throw InputError with the variables' names.
namespace hyperdo {

/// No measurement may be a parent or a neighbour of a category. `rows` has a column for each vertex
/// that is not hidden, in order.
void require_no_measured_cause(const Structure& structure, const Rows& rows);

/// Looks for a measurement that is a linear function of others. It takes more rows than columns to
/// tell.
class CollinearityCheck {
 public:
  /// The arguments must outlive it. Throws if a measurement is constant or empty.
  CollinearityCheck(const Rows& rows, std::span<const std::string> names);

  /// Among all measurements, unless they are too many to be quick.
  void require_none() const;
  /// Among each measurement and the columns joined to it, if they are few, within the strata of
  /// those that are categories. This needs far fewer complete rows.
  void require_none_around(std::span<const Edge> arrows, std::span<const Edge> lines) const;

 private:
  void require_none_among(std::span<const std::size_t> columns) const;
  bool determine_last(const RegressionColumns& columns) const;
  [[noreturn]] void refuse(RegressionColumns columns) const;

  const Rows& rows_;
  std::span<const std::string> names_;
  Products products_;
};

}  // namespace hyperdo
