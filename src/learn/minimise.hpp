#pragma once

#include <functional>
#include <span>
#include <vector>

namespace hyperdo {

/// Returns its value at `x`, and sets the gradient. It may throw, to cancel.
using Differentiable = std::function<double(std::span<const double> x, std::span<double> gradient)>;

/// Moves `x` downhill by L-BFGS until the gradient's length is under `tolerance`, or rounding or a
/// cap on iterations stops it. Returns that length.
double minimise(const Differentiable& function, std::vector<double>& x, double tolerance);

}  // namespace hyperdo
