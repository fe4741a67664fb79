#include "hyperdo/view/identification.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "python/bindings.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// As JSON and as text.
std::pair<std::string, std::string> identify_effect(nb::handle source, nb::handle done,
                                                    nb::handle outcome, nb::handle given,
                                                    nb::handle adjust, nb::handle front_door,
                                                    nb::handle sets, nb::handle limit) {
  constexpr std::size_t kMostRows = 40;
  const Structure structure = decided_structure(to_structure_or_pattern(source));
  const Hypergraph& graph = structure.outline();
  const Estimand estimand{to_vertices(graph, done, "do"), to_vertices(graph, outcome, "outcome"),
                          to_vertices(graph, given, "given")};
  SetQuestions asked;
  if (!adjust.is_none()) asked.adjust = to_vertices(graph, adjust, "adjust");
  if (!front_door.is_none()) asked.front_door = to_vertices(graph, front_door, "front_door");
  if (!sets.is_none()) asked.list = to_text(sets, "sets");
  if (!nb::try_cast(limit, asked.limit)) {
    refuse("limit", "a whole number that is not negative", limit);
  }
  return without_gil([&](const Progress& progress) {
    const IdentificationReport report = identification_report(structure, estimand, asked, progress);
    return std::pair(to_json(report), to_text(report, kMostRows));
  });
}

}  // namespace

void bind_identification(nb::module_& module) {
  module.def("identify", identify_effect, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny);
}

}  // namespace hyperdo::python
