#pragma once

#include <string>

#include "io/json_tree.hpp"

/// The "noisy" key of a hyperedge in a model file.
namespace hyperdo {

/// `named` has the variables.
Potential read_noisy(Source& source, Json& object, const Model& named, Hyperedge edge);
void append_noisy(std::string& text, const Model& model, HyperedgeId edge);

}  // namespace hyperdo
