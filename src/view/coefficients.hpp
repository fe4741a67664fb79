#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hyperdo/model/model.hpp"
#include "view/grid.hpp"

/// The coefficients of a fitted model's Gaussian components.
namespace hyperdo::view {

/// It has no rows if there are none, and refers to the model.
Grid coefficients_grid(const Model& model, std::size_t max_rows);
std::string coefficients_json(const Model& model);
/// What they mean, and why a number is absent.
std::vector<std::string> coefficient_notes(const Model& model);

}  // namespace hyperdo::view
