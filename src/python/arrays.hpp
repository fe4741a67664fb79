#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace hyperdo::python {

/// A read-only NumPy array. To return one that looks into an object, bind with `kKeepsOwner`.
using Array = nanobind::ndarray<nanobind::numpy, const double, nanobind::c_contig>;
inline constexpr auto kKeepsOwner = nanobind::rv_policy::reference_internal;

}  // namespace hyperdo::python
