#pragma once

namespace hyperdo {

/// The natural log of P(X > statistic) for a chi-squared X, finite far past where that underflows.
/// Zero if `df` is zero.
double log_chi_squared_tail(double statistic, double df);

/// The same for an F distribution. Both degrees of freedom must be positive.
double log_f_tail(double statistic, double df, double residual_df);

}  // namespace hyperdo
