#pragma once

#include <cstddef>

#include "support/random_models.hpp"

namespace hyperdo::test {

/// A random hypergraph with up to three more variables, each noisy in some of those before it, and
/// one with a table below them. Either end may be off, and any state of a cause may do nothing.
Model random_noisy_model(Generator& random, const Recipe& recipe);

/// The same model with full tables, from every combination of draws. It shares no code with the
/// library's expansions.
Model by_definition(const Model& model);

/// Independent binary causes "x0", "x1", ..., and effects "y0", "y1", ... of them all.
Model noisy_or(std::size_t causes, double prior, double link, double leak, std::size_t effects = 1);

}  // namespace hyperdo::test
