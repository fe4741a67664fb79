#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/analysis/support.hpp"

namespace hyperdo::view {

/// Sentences for beneath an answer: what its intervals are, and where it has no data to rest on.
/// `are_widened` says whether the intervals take account of `open_shares`.
std::vector<std::string> support_notes(const Support& support, bool are_widened = false,
                                       std::string_view method = "percentile bootstrap");

/// A list, or null.
std::string gaps_json(const Gaps& gaps);

}  // namespace hyperdo::view
