#pragma once

#include "hyperdo/search/learn.hpp"

namespace hyperdo::search {

/// Throws InputError for a value out of range, or an option that the learner would ignore.
void check_options(const LearnOptions& options);

}  // namespace hyperdo::search
