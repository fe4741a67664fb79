#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <tuple>
#include <utility>

#include "hyperdo/graph/derived.hpp"
#include "hyperdo/graph/parameters.hpp"
#include "hyperdo/graph/procedures.hpp"
#include "hyperdo/view/structures.hpp"
#include "python/bindings.hpp"
#include "python/values.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

auto relatives_of(const Structure& structure, std::string_view relation, nb::handle vertices) {
  const Structure whole = with_hidden_causes(structure);
  return to_python(whole.names(),
                   related(whole, relation, to_vertices(whole.outline(), vertices, "vertices")));
}

Structure derived_from(const Structure& structure, std::string_view name) {
  return without_gil([&](const Progress& progress) { return derived(structure, name, progress); });
}

auto uniformity_of(const Structure& structure) {
  const auto [scope, tail, head] = uniformity(structure.outline());
  return std::tuple(scope, tail, head);
}

Structure intervened_structure(const Structure& structure, nb::handle vertices, nb::handle by) {
  const std::vector<VertexId> targets = to_vertices(structure.outline(), vertices, "vertices");
  const Procedure procedure = procedure_named(to_text(by, "by"));
  return without_gil(
      [&](const Progress& progress) { return intervene(structure, targets, procedure, progress); });
}

std::string formula_of(const Structure& structure, nb::handle intervened, bool as_latex) {
  const std::vector<VertexId> fixed = to_vertices(structure.outline(), intervened, "do");
  return without_gil([&](const Progress& progress) {
    return factorisation(structure, fixed, as_latex, kAllRows, progress);
  });
}

auto parameters_of(const Structure& structure, nb::handle intervened) {
  const std::vector<VertexId> fixed = to_vertices(structure.outline(), intervened, "do");
  const auto [entries, free] = without_gil(
      [&](const Progress& progress) { return count_parameters(structure, fixed, progress); });
  return std::pair(entries, free);
}

}  // namespace

void bind_structure_tools(nb::module_& module) {
  module.def("related", relatives_of, nb::arg(), nb::arg(), kAny);
  module.def("derived", derived_from);
  module.def("uniformity", uniformity_of);
  module.def("intervene_structure", intervened_structure, nb::arg(), kAny, kAny);
  module.def("factorisation", formula_of, nb::arg(), kAny, nb::arg());
  module.def("count_parameters", parameters_of, nb::arg(), kAny);
}

}  // namespace hyperdo::python
