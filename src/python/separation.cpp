#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include "hyperdo/graph/markov.hpp"
#include "hyperdo/view/independence.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// A result as JSON and as text.
using BothViews = std::pair<std::string, std::string>;

/// Returns `answer(graph, first, second, given)`, called without the GIL.
template <class Answer>
auto ask_about_sets(const Structure& structure, nb::handle first, nb::handle second,
                    nb::handle given, Answer answer) {
  const Structure whole = with_hidden_causes(structure);
  const Hypergraph& graph = whole.outline();
  const Independence sets{to_vertices(graph, first, "first"), to_vertices(graph, second, "second"),
                          to_vertices(graph, given, "given")};
  const Work work;
  return answer(graph, sets.first, sets.second, sets.given);
}

bool are_separated(const Structure& structure, nb::handle first, nb::handle second,
                   nb::handle given) {
  return ask_about_sets(structure, first, second, given, separated);
}

std::optional<BothViews> route_between(const Structure& structure, nb::handle first,
                                       nb::handle second, nb::handle given) {
  const auto answer = [](const Hypergraph& graph, const auto&... sets) -> std::optional<BothViews> {
    const std::optional<Route> route = connecting_route(graph, sets...);
    if (!route) return std::nullopt;
    return {{to_json(graph, *route), to_text(graph, *route)}};
  };
  return ask_about_sets(structure, first, second, given, answer);
}

std::optional<NameTuple> separator_of(const Structure& structure, nb::handle first,
                                      nb::handle second, nb::handle required,
                                      nb::handle forbidden) {
  const Structure whole = with_hidden_causes(structure);
  const std::vector<VertexId> excluded = to_vertices(whole.outline(), forbidden, "forbidden");
  const auto found =
      ask_about_sets(whole, first, second, required, [&](const Hypergraph&, const auto&... sets) {
        return minimal_separator(whole, sets..., excluded);
      });
  if (!found) return std::nullopt;
  return to_python(whole.names(), *found);
}

std::optional<std::tuple<NameTuple, NameTuple, NameTuple>> next_statement(
    MarkovStatements& statements) {
  const std::optional<Independence> next = statements.next();
  if (!next) return std::nullopt;
  const Names& names = statements.structure().names();
  return {{to_python(names, next->first), to_python(names, next->second),
           to_python(names, next->given)}};
}

BothViews check_axioms(const BoundModel& model, nb::handle structure, nb::handle tolerance,
                       nb::handle max_statements) {
  const Structure against =
      structure.is_none() ? Structure(model.model().graph()) : to_structure(structure);
  CheckOptions options;
  if (!tolerance.is_none()) options.tolerance = to_number(tolerance, "tolerance");
  if (!max_statements.is_none())
    options.max_statements = to_whole(max_statements, "max_statements");
  const Engine& engine = model.engine();
  const AxiomReport report = without_gil([&](const Progress& progress) {
    options.progress = progress;
    return check(against, engine, options);
  });
  return {to_json(report), to_text(report)};
}

}  // namespace

void bind_separation(nb::module_& module) {
  module.def("separated", are_separated, nb::arg(), kAny, kAny, kAny);
  module.def("connecting_route", route_between, nb::arg(), kAny, kAny, kAny);
  module.def("minimal_separator", separator_of, nb::arg(), kAny, kAny, kAny, kAny);
  nb::class_<MarkovStatements>(module, "MarkovStatements").def("next", next_statement);
  module.def(
      "markov_statements",
      [](const Structure& structure, nb::handle kind) {
        return MarkovStatements(structure, markov_property(to_text(kind, "kind")));
      },
      nb::arg(), kAny);
  module.def("check", check_axioms, nb::arg(), kAny, kAny, kAny);
}

}  // namespace hyperdo::python
