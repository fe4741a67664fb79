#pragma once

#include <string>

#include "hyperdo/model/model.hpp"
#include "view/grid.hpp"

/// The links of a model's noisy mechanisms, with standard errors if it was fitted.
namespace hyperdo::view {

/// It has no rows if nothing is noisy, and refers to the model.
Grid links_grid(const Model& model);
std::string links_json(const Model& model);

}  // namespace hyperdo::view
