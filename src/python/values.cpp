#include "python/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "hyperdo/core/error.hpp"

namespace hyperdo::python {
namespace {

/// Compares names, so that NumPy and pandas need not be imported.
bool has_type(nb::handle value, std::string_view name) {
  return std::string_view(Py_TYPE(value.ptr())->tp_name).ends_with(name);
}

bool is_text(nb::handle value) { return PyUnicode_Check(value.ptr()); }

bool is_collection(nb::handle value) {
  return !is_text(value) && !PyBytes_Check(value.ptr()) && nb::isinstance<nb::iterable>(value);
}

/// The usual way to name vertices, which needs no copies.
bool is_list_of_text(nb::handle value) {
  if (!PyList_CheckExact(value.ptr())) return false;
  PyObject** items = PySequence_Fast_ITEMS(value.ptr());
  return std::all_of(items, items + PyList_GET_SIZE(value.ptr()),
                     [](nb::handle item) { return is_text(item) && !is_missing(item); });
}

/// Nothing unless `value` is one real number within the range of a double.
std::optional<double> real_value(nb::handle value) {
  if (!PyNumber_Check(value.ptr()) || is_text(value)) return std::nullopt;
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  return std::nullopt;
}

}  // namespace

nb::str to_python(std::string_view text) {
  return owned<nb::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

ListOf<nb::str> to_python(std::span<const std::string> texts) {
  ListOf<nb::str> list;
  for (const std::string& text : texts) list.append(to_python(text));
  return list;
}

NameTuple to_python(const Names& names, std::span<const VertexId> vertices) {
  nb::list list;
  for (const VertexId vertex : vertices) list.append(to_python(names[vertex]));
  return owned<NameTuple>(PyList_AsTuple(list.ptr()));
}

void refuse(std::string_view what, std::string_view expected, nb::handle value) {
  const nb::str shown(nb::module_::import_("reprlib").attr("repr")(value));
  throw InputError(fmt::format("{} must be {}, not {}", what, expected, shown.c_str()));
}

std::string_view to_text(nb::handle value, std::string_view what) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text == nullptr) {
    PyErr_Clear();
    refuse(what, "Unicode text", value);
  }
  return {text, static_cast<std::size_t>(size)};
}

double to_number(nb::handle value, std::string_view what) {
  const std::optional<double> number = real_value(value);
  if (!number) refuse(what, "a number", value);
  return *number;
}

std::uint64_t to_whole(nb::handle value, std::string_view what) {
  std::uint64_t whole = 0;
  if (!is_boolean(value) && nb::try_cast(value, whole)) return whole;
  const double number = is_boolean(value) ? -1 : to_number(value, what);
  if (!(number >= 0 && number <= 0x1p53) || number != std::trunc(number)) {
    refuse(what, "a whole number that is not negative", value);
  }
  return static_cast<std::uint64_t>(number);
}

std::filesystem::path to_path(nb::handle value) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&bytes)) == 0) {
    PyErr_Clear();
    refuse("path", "a file's name, as text or a Path", value);
  }
  return nb::steal<nb::bytes>(bytes).c_str();
}

bool is_boolean(nb::handle value) {
  return PyBool_Check(value.ptr()) ||
         (!is_text(value) && (has_type(value, "numpy.bool") || has_type(value, "numpy.bool_")));
}

bool is_missing(nb::handle value) {
  if (is_text(value)) return PyUnicode_GET_LENGTH(value.ptr()) == 0;
  if (value.is_none() || has_type(value, "NAType") || has_type(value, "NaTType")) return true;
  return std::isnan(real_value(value).value_or(0));
}

std::string to_label(nb::handle value, std::string_view what) {
  if (is_missing(value) || is_collection(value) || PyBytes_Check(value.ptr())) {
    refuse(what, "a name or a number", value);
  }
  if (is_text(value)) return std::string(to_text(value, what));
  const std::optional<double> number = is_boolean(value) ? std::nullopt : real_value(value);
  const bool is_whole = number && std::isfinite(*number) && *number == std::trunc(*number);
  const nb::object plain = is_whole ? owned(PyNumber_Long(value.ptr())) : nb::borrow(value);
  return std::string(to_text(owned(PyObject_Str(plain.ptr())), what));
}

bool is_mapping(nb::handle value) {
  return PyDict_Check(value.ptr()) || nb::hasattr(value, "items");
}

void for_each_item(nb::handle mapping, std::string_view what,
                   const std::function<void(nb::handle, nb::handle)>& visit) {
  if (mapping.is_none()) return;
  if (PyDict_CheckExact(mapping.ptr())) {
    for (const auto [key, value] : nb::borrow<nb::dict>(mapping)) {
      visit(nb::borrow(key), nb::borrow(value));
    }
    return;
  }
  if (!is_mapping(mapping)) refuse(what, "a dict keyed by name", mapping);
  for (const nb::handle item : mapping.attr("items")()) visit(item[0], item[1]);
}

nb::tuple to_sequence(nb::handle value, std::string_view what) {
  if (!is_collection(value) || PyAnySet_Check(value.ptr()) || PyDict_Check(value.ptr())) {
    refuse(what, "a list", value);
  }
  return nb::tuple(value);
}

std::vector<std::string> to_labels(nb::handle value, std::string_view what) {
  if (!is_collection(value)) return {to_label(value, what)};
  const std::string each = fmt::format("each of {}", what);
  std::vector<std::string> labels;
  for (const nb::handle item : to_sequence(value, what)) labels.push_back(to_label(item, each));
  return labels;
}

std::vector<VertexId> to_vertices(const Hypergraph& graph, nb::handle value,
                                  std::string_view what) {
  std::vector<VertexId> vertices;
  if (value.is_none()) return vertices;
  if (is_list_of_text(value)) {
    for (const nb::handle name : nb::borrow<nb::list>(value)) {
      vertices.push_back(graph.id(to_text(name, what)));
    }
    return vertices;
  }
  const nb::object ordered = PyAnySet_Check(value.ptr()) ? nb::list(value) : nb::borrow(value);
  for (const std::string& name : to_labels(ordered, what)) vertices.push_back(graph.id(name));
  return vertices;
}

}  // namespace hyperdo::python
