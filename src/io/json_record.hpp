#pragma once

#include <string>

#include "hyperdo/model/model.hpp"
#include "io/json_tree.hpp"

namespace hyperdo {

/// `model` with the record that `fit`, the value of a model file's "fit" key, holds.
Model read_record(Source& source, Json& fit, const Model& model);

/// Appends the value of the "fit" key. The model has a record.
void append_record(std::string& text, const Model& model);

}  // namespace hyperdo
