#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "learn/gaussian_sums.hpp"

namespace hyperdo::measured {

/// A free entry of a component's numbers. One of K stands for its mirror image too.
struct Entry {
  std::size_t member;
  std::size_t column;
};

/// Adds `scale` times each step to its entry.
void move_along(Matrix& numbers, std::span<const Entry> entries, std::span<const double> steps,
                double scale);

/// A component's log-likelihood, which is concave in its numbers. It is of the standardised values,
/// and leaves out the normal density's constant.
struct Likelihood {
  double value = 0;
  /// Over the entries.
  std::vector<double> slopes;
  /// The lower triangle of minus the second derivatives.
  Matrix information = {};
};

enum class Derivatives : std::uint8_t { kFirst, kSecond };

/// Nothing unless K is positive definite over each arm's responders.
std::optional<Likelihood> likelihood_at(const Component& component, std::span<const Arm> arms,
                                        const Matrix& numbers, std::span<const Entry> entries,
                                        Derivatives derivatives = Derivatives::kFirst);

}  // namespace hyperdo::measured
