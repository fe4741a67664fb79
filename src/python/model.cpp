#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/gaussian_terms.hpp"
#include "hyperdo/view/summary.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/gaussian.hpp"
#include "python/interventions.hpp"
#include "python/noisy.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

std::vector<Variable> to_variables(nb::handle mapping, nb::handle cuts) {
  std::vector<Variable> variables;
  for_each_item(mapping, "variables", [&](nb::handle key, nb::handle states) {
    std::string name = to_label(key, "a variable");
    if (states.ptr() == reinterpret_cast<PyObject*>(&PyFloat_Type)) {
      return variables.push_back({std::move(name), {}, true});
    }
    const std::string what = fmt::format("the states of '{}'", name);
    variables.push_back({std::move(name), to_labels(to_sequence(states, what), what)});
  });
  if (cuts.is_none()) return variables;
  const Model named(variables, {});
  for_each_item(cuts, "cuts", [&](nb::handle name, nb::handle values) {
    for (const nb::handle cut : to_sequence(values, "a variable's cuts")) {
      variables[to_variable(named, name)].cuts.push_back(to_number(cut, "a cut"));
    }
  });
  return variables;
}

BoundModel make_model(nb::handle states, nb::handle triples, nb::handle cuts) {
  std::vector<Variable> variables = to_variables(states, cuts);
  const Model named(variables, {});
  std::vector<Potential> potentials;
  LinearEffects linear;
  for (const nb::handle item : to_sequence(triples, "potentials")) {
    const nb::tuple parts = to_sequence(item, "a potential");
    potentials.push_back(to_potential(named, parts, potentials.size() + 1));
    if (is_linear(parts[2])) linear.add(named, potentials.back());
  }
  return BoundModel(without_gil(
      [&](const Progress&) { return Model(std::move(variables), std::move(potentials)); }));
}

Array table_of(const BoundModel& bound, std::size_t edge) {
  const auto table = bound.model().numbers(HyperedgeId(edge));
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
      .def("is_exact", [](const BoundModel& bound,
                          std::size_t edge) { return bound.model().is_exact(HyperedgeId(edge)); })
      .def("cuts",
           [](const BoundModel& bound, std::size_t variable) {
             const auto cuts = bound.model().cuts(VertexId(variable));
             return std::vector(cuts.begin(), cuts.end());
           })
      .def("states", states_of, kAny)
      .def("name", name_of, kAny)
      .def("state", label_of, kAny, kAny)
      .def("intervene", intervened, kAny, kAny, kAny)
      .def("summary", summary_of);
  module.def("make_model", make_model, kAny, kAny, kAny);
}

}  // namespace hyperdo::python
