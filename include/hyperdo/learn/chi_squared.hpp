#pragma once

namespace hyperdo {

/// The natural log of P(X > statistic) for a chi-squared X, finite far past where that underflows.
/// Zero if `df` is zero.
double log_chi_squared_tail(double statistic, double df);

}  // namespace hyperdo
