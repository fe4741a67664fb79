#pragma once

#include <string_view>

namespace hyperdo {

/// Whether a spreadsheet would take the text, after any apostrophes, for a formula. Such a cell is
/// written with one more apostrophe, and read with one fewer. Signed numbers, and bare signs such
/// as a test's "+" and "-", are no formulas.
bool needs_formula_guard(std::string_view text);

}  // namespace hyperdo
