#pragma once

#include <string>
#include <vector>

#include "hyperdo/analysis/support.hpp"

namespace hyperdo::view {

/// Sentences for beneath an answer: what its intervals are, and where it has no data to rest on.
std::vector<std::string> support_notes(const Support& support);

/// A list, or null.
std::string gaps_json(const Gaps& gaps);

}  // namespace hyperdo::view
