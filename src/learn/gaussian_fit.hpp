#pragma once

#include "hyperdo/learn/fit.hpp"

namespace hyperdo {

/// `fit` for Family::kGaussian, once its options are checked.
Model fit_with_measurements(const Structure& structure, const DataSource& source,
                            const FitOptions& options);

}  // namespace hyperdo
