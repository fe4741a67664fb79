#pragma once

#include <vector>

#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// The number of these events that occur. With one, its expectation is a probability; with several,
/// a sum score.
using Outcome = std::vector<Setting>;

}  // namespace hyperdo
