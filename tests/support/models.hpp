#pragma once

#include <filesystem>
#include <optional>

#include "hyperdo/model/model.hpp"

namespace hyperdo::test {

/// The paper's Example 2, `a => c, d; a, b => d, e`, with states no and yes.
Model example2();

/// The folder of public networks and cases: HYPERDO_SHARED, or ../shared. Nothing if it is absent.
std::optional<std::filesystem::path> shared_folder();

}  // namespace hyperdo::test
