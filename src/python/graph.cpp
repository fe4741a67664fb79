#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <utility>

#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/view/formula.hpp"
#include "python/bindings.hpp"
#include "python/values.hpp"

namespace hyperdo::python {
namespace {

/// Vertices are numbered as `vertices` lists them, and then as the hyperedges mention them.
Hypergraph make_hypergraph(nb::handle pairs, nb::handle vertices) {
  Names names;
  const auto added = [&](nb::handle labels, std::string_view what) {
    std::vector<VertexId> ids;
    for (const std::string& name : to_labels(labels, what)) {
      ids.emplace_back(names.insert(name).first);
    }
    return ids;
  };
  added(vertices, "vertices");
  std::vector<Hyperedge> hyperedges;
  for (const nb::handle item : to_sequence(pairs, "hyperedges")) {
    const nb::tuple pair = to_sequence(item, "a hyperedge");
    if (pair.size() != 2) refuse("a hyperedge", "(tail, head)", item);
    hyperedges.push_back({added(pair[0], "a tail"), added(pair[1], "a head")});
  }
  return {std::move(names), hyperedges};
}

auto hyperedges_of(const Hypergraph& graph) {
  ListOf<std::pair<NameTuple, NameTuple>> list;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    list.append(nb::make_tuple(to_python(graph.names(), graph.tail(edge)),
                               to_python(graph.names(), graph.head(edge))));
  }
  return list;
}

auto components_of(const Hypergraph& graph) {
  ListOf<NameTuple> list;
  for (ComponentId component; component < graph.component_count(); ++component) {
    list.append(to_python(graph.names(), graph.members(component)));
  }
  return list;
}

Hypergraph redirected(const Hypergraph& graph, nb::handle vertices) {
  return intervene(graph, to_vertices(graph, vertices, "vertices"));
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::class_<Hypergraph>(module, "Hypergraph")
      .def("vertex_count", &Hypergraph::vertex_count)
      .def("hyperedge_count", &Hypergraph::hyperedge_count)
      .def("vertices", [](const Hypergraph& graph) { return to_python(graph.names().all()); })
      .def("hyperedges", hyperedges_of)
      .def("components", components_of)
      .def("intervene", redirected, kAny)
      .def("factorisation", [](const Hypergraph& graph) { return factorisation(graph); });
  module.def("make_hypergraph", make_hypergraph, kAny, kAny);
}

}  // namespace hyperdo::python
