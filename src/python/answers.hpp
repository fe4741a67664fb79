#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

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

/// `Gaps`, with each one's fields in a tuple.
using PlainGaps = std::optional<std::vector<
    std::tuple<std::vector<std::string>, double, std::vector<std::pair<std::string, std::string>>,
               std::optional<std::size_t>>>>;

/// The level, the number of resamples, and the answer at each end.
template <class Result>
using PlainIntervals = std::tuple<double, std::size_t, Answer<Result>, Answer<Result>>;

}  // namespace hyperdo::python
