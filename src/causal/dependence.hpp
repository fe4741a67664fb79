#pragma once

#include <cstddef>
#include <vector>

namespace hyperdo {

/// A joint distribution, row-major with the last axis fastest.
struct JointTable {
  std::vector<std::size_t> sizes;
  std::vector<double> probabilities;
};

JointTable summed_over(const JointTable& margin, std::size_t axis);

/// The dependence, as `MeasuredStatement` defines it, of two axes given all the others.
/// `first` is less than `second`.
double dependence(const JointTable& margin, std::size_t first, std::size_t second);

}  // namespace hyperdo
