#pragma once

#include <memory>

#include "hyperdo/data/rows.hpp"
#include "learn/design.hpp"
#include "search/independence_tests.hpp"

namespace hyperdo::search {

/// `count_tests` for rows with measurements, which take `MeasurementTests`.
std::unique_ptr<IndependenceTests> measured_tests(const Rows& rows, const Regimes& regimes);

}  // namespace hyperdo::search
