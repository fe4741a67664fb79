#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/intervention.hpp"
#include "hyperdo/view/summary.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

std::vector<Variable> to_variables(nb::handle mapping) {
  std::vector<Variable> variables;
  for_each_item(mapping, "variables", [&](nb::handle key, nb::handle states) {
    std::string name = to_label(key, "a variable");
    const std::string what = fmt::format("the states of '{}'", name);
    variables.push_back({std::move(name), to_labels(to_sequence(states, what), what)});
  });
  return variables;
}

/// Whether `shape` is `sizes` with runs of axes merged, so that both order the entries alike.
bool merges_axes(std::span<const std::size_t> shape, std::span<const std::size_t> sizes) {
  auto size = sizes.begin();
  for (const std::size_t length : shape) {
    std::size_t merged = 1;
    while (merged < length && size != sizes.end()) merged *= *size++;
    if (merged != length) return false;
  }
  return true;
}

Potential to_potential(const Model& named, nb::handle item, std::size_t number) {
  const nb::tuple parts = to_sequence(item, "a potential");
  if (parts.size() != 3) refuse("a potential", "(tail, head, table)", item);
  Potential potential;
  std::vector<std::size_t> sizes;
  const auto add = [&](std::vector<VertexId>& side, nb::handle names, std::string_view what) {
    for (const std::string& name : to_labels(names, what)) {
      side.push_back(named.id(name));
      sizes.push_back(named.state_count(side.back()));
    }
  };
  add(potential.tail, parts[0], "a tail");
  add(potential.head, parts[1], "a head");

  const auto place = [&] {
    return fmt::format("the table of hyperedge {} ({})", number,
                       describe(named.graph().names(), {potential.tail, potential.head}));
  };
  Array table;
  if (!nb::try_cast(nb::module_::import_("hyperdo._tables").attr("as_array")(parts[2]), table)) {
    refuse(place(), "a list or an array of numbers", parts[2]);
  }
  const std::vector<std::size_t> shape(table.shape_ptr(), table.shape_ptr() + table.ndim());
  if (shape.size() > 1 && !merges_axes(shape, sizes)) {
    throw InputError(
        fmt::format("{} has the shape ({}); make it ({}), for the tail and then the head", place(),
                    fmt::join(shape, ", "), fmt::join(sizes, ", ")));
  }
  potential.table.assign(table.data(), table.data() + table.size());
  return potential;
}

BoundModel make_model(nb::handle states, nb::handle triples) {
  std::vector<Variable> variables = to_variables(states);
  const Model named(variables, {});
  std::vector<Potential> potentials;
  for (const nb::handle item : to_sequence(triples, "potentials")) {
    potentials.push_back(to_potential(named, item, potentials.size() + 1));
  }
  return BoundModel(without_gil(
      [&](const Progress&) { return Model(std::move(variables), std::move(potentials)); }));
}

Array table_of(const BoundModel& bound, std::size_t edge) {
  const auto table = bound.model().table(HyperedgeId(edge));
  return {table.data(), {table.size()}};
}

auto states_of(const BoundModel& bound, nb::handle name) {
  return to_python(bound.model().states(to_variable(bound.model(), name)));
}

/// The model's own spelling of a variable.
nb::str name_of(const BoundModel& bound, nb::handle name) {
  return nb::borrow<nb::str>(bound.name(to_variable(bound.model(), name)));
}

BoundModel intervened(const BoundModel& bound, nb::handle mapping) {
  const std::vector<Setting> settings = to_settings(bound.model(), mapping, "settings");
  return BoundModel(
      without_gil([&](const Progress&) { return intervene(bound.model(), settings); }));
}

std::string summary_of(const BoundModel& bound, std::size_t max_rows) {
  return hyperdo::to_text(Summary{.model = bound.model()}, max_rows);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<BoundModel>(module, "Model")
      .def("variables",
           [](const BoundModel& bound) { return to_python(bound.model().graph().names().all()); })
      .def("variable_count", [](const BoundModel& bound) { return bound.model().variable_count(); })
      .def("hyperedge_count",
           [](const BoundModel& bound) { return bound.model().graph().hyperedge_count(); })
      .def("table", table_of, kKeepsOwner)
      .def("states", states_of, kAny)
      .def("name", name_of, kAny)
      .def("intervene", intervened, kAny)
      .def("summary", summary_of);
  module.def("make_model", make_model, kAny, kAny);
}

}  // namespace hyperdo::python
