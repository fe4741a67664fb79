#pragma once

#include <optional>
#include <string>

#include "hyperdo/core/error.hpp"
#include "hyperdo/data/source.hpp"
#include "learn/design.hpp"

namespace hyperdo {

/// Adds the intervention column, if there is one, as the last. Throws InputError if it or the
/// weights' column is one of the variables.
void select_interventions(Selection& selection, const std::optional<std::string>& intervened,
                          const Names& variables);

/// For a row that is intervened on a variable whose cell is missing.
InputError set_without_value(const std::string& variable);

/// Recodes the intervention column by the sets that its cells name.
Regimes name_regimes(Coding& coding, const Names& variables);

/// Makes the last column one of regimes, or drops it if no row names a variable.
Regimes take_regimes(Dataset& table, const Names& names);

}  // namespace hyperdo
