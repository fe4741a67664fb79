#pragma once

#include <optional>
#include <string>

#include "hyperdo/data/source.hpp"
#include "learn/design.hpp"

namespace hyperdo {

/// Adds the intervention column, if there is one, as the last. Throws InputError if it or the
/// weights' column is one of the variables.
void select_interventions(Selection& selection, const std::optional<std::string>& intervened,
                          const Names& variables);

/// Recodes the intervention column by the sets that its cells name.
Regimes name_regimes(Coding& coding, const Names& variables);

}  // namespace hyperdo
