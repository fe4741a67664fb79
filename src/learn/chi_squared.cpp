#include "hyperdo/learn/chi_squared.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace hyperdo {

double log_chi_squared_tail(double statistic, double df) {
  if (df <= 0 || statistic <= 0) return 0;
  namespace policies = boost::math::policies;
  const auto policy = policies::make_policy(policies::promote_double<false>(),
                                            policies::overflow_error<policies::ignore_error>());
  const double a = df / 2;
  const double x = statistic / 2;
  if (const double tail = boost::math::gamma_q(a, x, policy); tail > 1e-300) return std::log(tail);
  // Legendre's continued fraction, which needs few terms this far out.
  double rest = 0;
  for (int term = 50; term > 0; --term) rest = term * (a - term) / (x - a + 2 * term + 1 + rest);
  return a * std::log(x) - x - boost::math::lgamma(a, policy) - std::log(x - a + 1 + rest);
}

}  // namespace hyperdo
