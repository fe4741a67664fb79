#pragma once

#include <cstddef>
#include <vector>

#include "hyperdo/data/source.hpp"
#include "support/random_models.hpp"

namespace hyperdo::test {

/// A table with a column for each variable, and no rows.
Dataset empty_table(const Model& model);

/// Appends rows drawn from the enumerated joint distribution.
void add_samples(Dataset& table, const Model& model, std::size_t count, Generator& random,
                 const std::vector<Setting>& intervention = {});

}  // namespace hyperdo::test
