#pragma once

#include <nanobind/nanobind.h>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/core/names.hpp"
#include "hyperdo/graph/hypergraph.hpp"

/// Conversions of plain Python values. Bindings take their arguments as `nb::handle` and convert
/// them here, so that a wrong type is an InputError that names the argument, `what`.
namespace hyperdo::python {

namespace nb = nanobind;

template <class T>
using ListOf = nb::typed<nb::list, T>;
template <class Value>
using DictOf = nb::typed<nb::dict, nb::str, Value>;
using NameTuple = nb::typed<nb::tuple, nb::str, nb::ellipsis>;

/// Takes over the result of a call to Python's C interface, or throws its error.
template <class T = nb::object>
T owned(PyObject* result) {
  if (result == nullptr) nb::raise_python_error();
  return nb::steal<T>(result);
}

nb::str to_python(std::string_view text);
ListOf<nb::str> to_python(std::span<const std::string> texts);
NameTuple to_python(const Names& names, std::span<const VertexId> vertices);

/// Throws InputError: "`what` must be `expected`, not `value`".
[[noreturn]] void refuse(std::string_view what, std::string_view expected, nb::handle value);

/// The view lives as long as `value`.
std::string_view to_text(nb::handle value, std::string_view what);
double to_number(nb::handle value, std::string_view what);
std::uint64_t to_whole(nb::handle value, std::string_view what);
std::filesystem::path to_path(nb::handle value);

bool is_boolean(nb::handle value);
/// Whether `value` marks an empty cell: None, NaN, pandas' NA or NaT, or "".
bool is_missing(nb::handle value);
/// The name that `value` stands for, as `str` spells it, but 1.0 is "1". Refuses a missing value.
std::string to_label(nb::handle value, std::string_view what);

/// Whether `value` has `items()`, as a dict or a pandas series has.
bool is_mapping(nb::handle value);
/// Calls `visit(key, value)` for each item of a mapping. None is an empty mapping.
void for_each_item(nb::handle mapping, std::string_view what,
                   const std::function<void(nb::handle, nb::handle)>& visit);

/// The items of an iterable whose order has a meaning, so not of a set, a mapping or a string.
nb::tuple to_sequence(nb::handle value, std::string_view what);
/// Labels in order; a single label is a list of one.
std::vector<std::string> to_labels(nb::handle value, std::string_view what);
/// Vertices in order, by name. This takes a set too, and None is no vertex.
std::vector<VertexId> to_vertices(const Hypergraph& graph, nb::handle value, std::string_view what);

}  // namespace hyperdo::python
