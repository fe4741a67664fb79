#include <nanobind/stl/string.h>

#include <algorithm>
#include <cmath>

#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/view/picture.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/queries.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

DrawOptions to_draw_options(const Hypergraph& graph, nb::handle around, nb::handle radius,
                            bool compare, bool hyperedges) {
  const double steps = to_number(radius, "radius");
  if (steps < 0 || steps != std::trunc(steps)) refuse("radius", "a number of steps", radius);
  return {to_vertices(graph, around, "around"),
          static_cast<std::size_t>(std::min(steps, static_cast<double>(graph.vertex_count()))),
          compare, hyperedges};
}

Picture draw_structure(nb::handle value, nb::handle intervention, nb::handle given,
                       nb::handle around, nb::handle radius, bool compare, bool hyperedges) {
  const StructureOrPattern drawn = to_structure_or_pattern(value);
  const Hypergraph graph(statements_of(drawn).vertices, {});
  const std::vector<VertexId> intervened = to_vertices(graph, intervention, "do");
  const std::vector<VertexId> observed = to_vertices(graph, given, "given");
  const DrawOptions options = to_draw_options(graph, around, radius, compare, hyperedges);
  return without_gil(
      [&](const Progress&) { return draw_graph(drawn, intervened, observed, options); });
}

Picture draw_model(const BoundModel& bound, nb::handle bars, nb::handle intervention,
                   nb::handle given, nb::handle likelihood, nb::handle shift, nb::handle policy,
                   nb::handle memory_limit, nb::handle around, nb::handle radius, bool compare,
                   bool hyperedges) {
  const Model& model = bound.model();
  std::vector<VertexId> targets;
  if (!is_boolean(bars)) {
    targets = to_vertices(model.graph(), bars, "bars");
  } else if (nb::bool_(bars)) {
    targets = default_targets(model);
  }
  const Conditions conditions =
      to_conditions(model, given, intervention, likelihood, shift, policy);
  const double bytes = to_memory_limit(memory_limit);
  const DrawOptions options = to_draw_options(model.graph(), around, radius, compare, hyperedges);
  const Engine& engine = bound.engine();
  return without_gil([&](const Progress& progress) {
    return draw(engine, conditions, targets, options, {bytes, progress});
  });
}

std::string picture_as_svg(const Picture& picture) {
  return without_gil([&](const Progress& progress) { return to_svg(picture, progress); });
}

void save_picture(const Picture& picture, nb::handle name) {
  const std::filesystem::path path = to_path(name);
  without_gil([&](const Progress& progress) { save(picture, path, progress); });
}

}  // namespace

void bind_drawing(nb::module_& module) {
  nb::class_<Picture>(module, "Picture")
      .def_ro("dot", &Picture::dot)
      .def_ro("vertex_count", &Picture::vertex_count)
      .def_ro("edge_count", &Picture::edge_count)
      .def("svg", picture_as_svg)
      .def("save", save_picture, kAny);
  module.def("draw_structure", draw_structure, kAny, kAny, kAny, kAny, kAny, nb::arg(), nb::arg());
  module.def("draw_model", draw_model, nb::arg(), kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny,
             kAny, nb::arg(), nb::arg());
}

}  // namespace hyperdo::python
