#include "hyperdo/learn/chi_squared.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace hyperdo {
namespace {

using TailPolicy = boost::math::policies::policy<
    boost::math::policies::promote_double<false>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

}  // namespace

double log_chi_squared_tail(double statistic, double df) {
  if (df <= 0 || statistic <= 0) return 0;
  const TailPolicy policy;
  const double a = df / 2;
  const double x = statistic / 2;
  if (const double tail = boost::math::gamma_q(a, x, policy); tail > 1e-300) return std::log(tail);
  // Legendre's continued fraction, which needs few terms this far out.
  double rest = 0;
  for (int term = 50; term > 0; --term) rest = term * (a - term) / (x - a + 2 * term + 1 + rest);
  return a * std::log(x) - x - boost::math::lgamma(a, policy) - std::log(x - a + 1 + rest);
}

double log_f_tail(double statistic, double df, double residual_df) {
  if (statistic <= 0) return 0;
  const TailPolicy policy;
  const double a = residual_df / 2;
  const double b = df / 2;
  const double x = a / (a + b * statistic);
  if (const double tail = boost::math::ibeta(a, b, x, policy); tail > 1e-250) return std::log(tail);
  // The incomplete beta function's continued fraction, likewise.
  double rest = 0;
  for (int m = 50; m >= 0; --m) {
    rest = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / (1 + rest);
    if (m > 0) rest = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / (1 + rest);
  }
  const double log_beta = boost::math::lgamma(a, policy) + boost::math::lgamma(b, policy) -
                          boost::math::lgamma(a + b, policy);
  return a * std::log(x) + b * std::log1p(-x) - log_beta - std::log(a * (1 + rest));
}

}  // namespace hyperdo
