#pragma once

#include <cstddef>
#include <vector>

namespace hyperdo {

/// A joint distribution, row-major with the last axis fastest.
struct Margin {
  std::vector<std::size_t> sizes;
  std::vector<double> probabilities;
};

Margin summed_over(const Margin& margin, std::size_t axis);

/// The dependence, as `MeasuredStatement` defines it, of two axes given all the others.
/// `first` is less than `second`.
double dependence(const Margin& margin, std::size_t first, std::size_t second);

}  // namespace hyperdo
