#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/view/summary.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/interventions.hpp"
#include "python/noisy.hpp"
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

/// The model's own spelling of a state.
nb::str label_of(const BoundModel& bound, nb::handle name, nb::handle label) {
  const VertexId variable = to_variable(bound.model(), name);
  return nb::borrow<nb::str>(bound.label({variable, to_state(bound.model(), variable, label)}));
}

BoundModel intervened(const BoundModel& bound, nb::handle mapping, nb::handle shift,
                      nb::handle policy) {
  const Conditions conditions{.intervention = to_settings(bound.model(), mapping, "settings"),
                              .shifts = to_shifts(bound.model(), shift),
                              .policy = to_policy(bound.model(), policy)};
  return BoundModel(
      without_gil([&](const Progress&) { return identified_model(bound.model(), conditions); }));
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
      .def("noisy",
           [](const BoundModel& bound, std::size_t edge) {
             return noisy_to_python(bound.model(), HyperedgeId(edge));
           })
      .def("states", states_of, kAny)
      .def("name", name_of, kAny)
      .def("state", label_of, kAny, kAny)
      .def("intervene", intervened, kAny, kAny, kAny)
      .def("summary", summary_of);
  module.def("make_model", make_model, kAny, kAny);
}

}  // namespace hyperdo::python
