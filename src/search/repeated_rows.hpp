#pragma once

#include "hyperdo/data/rows.hpp"

namespace hyperdo::search {

/// Categorical rows without weights are counted ten times as fast, so small whole weights become
/// repeats.
bool is_better_repeated(const Rows& rows);
Rows repeated(const Rows& rows);

}  // namespace hyperdo::search
