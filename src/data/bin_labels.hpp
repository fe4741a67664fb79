#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/data/rows.hpp"

namespace hyperdo {

/// As in up_to_18, over_18_to_65 and over_65, which need no quotes in a shell or a CSV file.
std::vector<std::string> bin_labels(std::span<const double> cuts);
/// The cuts whose `bin_labels` are these states; otherwise none.
std::vector<double> cuts_named_by(std::span<const std::string> states);

/// Throws InputError unless the cuts are finite, increase, and make that many bins.
void check_cuts(std::string_view column, std::span<const double> cuts, std::size_t bins);

/// Gives each value its bin. A NaN keeps the code that it has, or else is missing.
void assign_bins(std::span<const double> values, std::span<const double> cuts,
                 std::vector<Code>& codes);

}  // namespace hyperdo
