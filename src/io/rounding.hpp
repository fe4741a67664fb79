#pragma once

#include <span>

namespace hyperdo {

/// Whether `row` could be a distribution whose numbers were rounded for printing.
bool is_rounded_distribution(std::span<const double> row);

/// Divides `row` by its sum, unless that is one as nearly as doubles allow.
void normalise(std::span<double> row);

}  // namespace hyperdo
