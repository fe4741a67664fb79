#pragma once

#include <memory>

#include "hyperdo/data/rows.hpp"
#include "learn/design.hpp"
#include "search/independence_tests.hpp"

namespace hyperdo::search {

/// A test needs this many rows for each degree of freedom that its table could have.
inline constexpr double kLeastRowsPerFreedom = 5;

/// `test_independence` on categorical rows, which must outlive the result. Each test leaves out
/// just the rows that lack one of its cells.
std::unique_ptr<IndependenceTests> count_tests(const Rows& rows, const Regimes& regimes);

}  // namespace hyperdo::search
