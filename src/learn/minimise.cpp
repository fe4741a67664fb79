#include "learn/minimise.hpp"

#include <lbfgs.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>
#include <new>
#include <numeric>

namespace hyperdo {
namespace {

/// What the library's callbacks share. No exception may pass through its C frames.
struct Descent {
  const Differentiable& function;
  double tolerance;
  std::vector<double>& best;
  double best_value = std::numeric_limits<double>::infinity();
  double best_slope = std::numeric_limits<double>::infinity();
  std::exception_ptr failure = {};
};

double evaluate_descent(void* state, const double* x, double* gradient, int padded,
                        double /*step*/) {
  Descent& descent = *static_cast<Descent*>(state);
  const std::size_t size = descent.best.size();
  std::fill_n(gradient, padded, 0);
  // A gradient of zero ends the search.
  if (descent.failure || descent.best_slope <= descent.tolerance) return descent.best_value;
  try {
    const double value = descent.function({x, size}, {gradient, size});
    const double slope = std::sqrt(std::inner_product(gradient, gradient + size, gradient, 0.0));
    // Near the bottom, rounding hides progress from the value but not from the slope.
    const double rounding = 1e-14 * (1 + std::abs(value));
    if (value < descent.best_value - rounding ||
        (value < descent.best_value + rounding && slope < descent.best_slope)) {
      std::copy_n(x, size, descent.best.begin());
      descent.best_value = value;
      descent.best_slope = slope;
    }
    return value;
  } catch (...) {
    descent.failure = std::current_exception();
    return descent.best_value;
  }
}

}  // namespace

double minimise(const Differentiable& function, std::vector<double>& x, double tolerance) {
  if (x.empty()) return 0;
  // A build of the library with SSE needs aligned vectors of a multiple of 16 entries.
  const int padded = static_cast<int>((x.size() + 15) / 16 * 16);
  const std::unique_ptr<double, decltype(&lbfgs_free)> point(lbfgs_malloc(padded), lbfgs_free);
  if (!point) throw std::bad_alloc();
  std::fill(std::ranges::copy(x, point.get()).out, point.get() + padded, 0);

  lbfgs_parameter_t parameters;
  lbfgs_parameter_init(&parameters);
  parameters.m = 20;
  parameters.epsilon = 0;
  parameters.max_iterations = 5000;
  parameters.max_linesearch = 20;
  Descent descent{function, tolerance, x};
  lbfgs(padded, point.get(), nullptr, evaluate_descent, nullptr, &descent, &parameters);
  if (descent.failure) std::rethrow_exception(descent.failure);
  return descent.best_slope;
}

}  // namespace hyperdo
