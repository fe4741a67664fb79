#include "python/gaussian.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "hyperdo/model/gaussian_terms.hpp"
#include "python/arrays.hpp"
#include "python/bound_model.hpp"
#include "python/interventions.hpp"

namespace hyperdo::python {
namespace {

nb::object gaussian_class(const char* name) {
  return nb::module_::import_("hyperdo._gaussian").attr(name);
}

/// If it has several axes, the last must be `row_length` long.
std::optional<std::vector<double>> to_reals(nb::handle value, std::string_view what,
                                            std::optional<std::size_t> row_length) {
  if (value.is_none()) return std::nullopt;
  Array array;
  if (!nb::try_cast(nb::module_::import_("hyperdo._tables").attr("as_array")(value), array)) {
    refuse(what, "a number, or a list or an array of numbers", value);
  }
  if (array.ndim() > 1 && row_length && array.shape(array.ndim() - 1) != *row_length) {
    refuse(what, fmt::format("flat, or in rows of {}", *row_length), value);
  }
  return std::vector(array.data(), array.data() + array.size());
}

WrittenLinear to_written_linear(const Model& named, const Hyperedge& edge, nb::handle value) {
  WrittenLinear written{.variance = to_number(value.attr("variance"), "variance")};
  for_each_item(value.attr("slopes"), "slopes", [&](nb::handle name, nb::handle slope) {
    written.slopes.emplace_back(to_variable(named, name), to_number(slope, "a slope"));
  });
  const nb::object intercepts = value.attr("intercepts");
  const std::vector<VertexId> categories = categories_among(named, edge.tail);
  if (is_mapping(intercepts) && categories.size() == 1) {
    written.intercepts = to_weights(named, categories[0], intercepts, "intercepts", "number");
  } else {
    std::optional<std::size_t> last;
    if (!categories.empty()) last = named.state_count(categories.back());
    written.intercepts = to_reals(intercepts, "intercepts", last);
  }
  return written;
}

}  // namespace

bool is_linear(nb::handle value) { return nb::isinstance(value, gaussian_class("Linear")); }

bool is_gaussian(nb::handle value) { return nb::isinstance(value, gaussian_class("Gaussian")); }

Potential to_gaussian(const Model& named, Hyperedge edge, nb::handle value) {
  if (is_linear(value)) {
    WrittenLinear written = to_written_linear(named, edge, value);
    return linear_potential(named, std::move(edge), std::move(written));
  }
  const std::size_t size = edge.head.size();
  WrittenTerm written{
      to_reals(value.attr("precision"), "precision", size),
      to_reals(value.attr("slopes"), "slopes", measurements_among(named, edge.tail).size()),
      to_reals(value.attr("intercepts"), "intercepts", size),
      static_cast<bool>(nb::bool_(value.attr("exact")))};
  return gaussian_potential(named, std::move(edge), std::move(written));
}

Potential to_linear_policy(const Model& model, VertexId effect, nb::handle value) {
  Hyperedge edge{{}, {effect}};
  for_each_item(value.attr("slopes"), "slopes", [&](nb::handle name, nb::handle) {
    edge.tail.push_back(to_variable(model, name));
  });
  for (const VertexId category : to_vertices(model.graph(), value.attr("by"), "by")) {
    edge.tail.push_back(category);
  }
  return to_gaussian(model, std::move(edge), value);
}

}  // namespace hyperdo::python
