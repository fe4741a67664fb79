#pragma once

#include <cstddef>
#include <unordered_map>

#include "python/bound_model.hpp"

namespace hyperdo::python {

/// One of the engine's results, with the model that names its variables and states.
template <class Result>
struct Answer {
  BoundModel model;
  Result result;
  /// Where each target stands in the result; filled when a look-up needs it.
  std::unordered_map<std::size_t, std::size_t> positions = {};
};

}  // namespace hyperdo::python
