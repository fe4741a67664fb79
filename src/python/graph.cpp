#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <optional>
#include <tuple>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/structure.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

std::optional<Structure> as_structure(nb::handle value) {
  if (nb::isinstance<Structure>(value)) return nb::cast<Structure>(value);
  if (nb::isinstance<BoundModel>(value)) {
    return structure_of(nb::cast<const BoundModel&>(value).model());
  }
  if (nb::isinstance<nb::str>(value)) {
    const std::string_view text = to_text(value, "structure");
    return without_gil([&](const Progress& progress) { return load_structure(text, progress); });
  }
  if (nb::hasattr(value, "__fspath__")) {
    const std::filesystem::path path = to_path(value);
    return without_gil(
        [&](const Progress& progress) { return load_structure_file(path, progress); });
  }
  return std::nullopt;
}

/// What `learn` found is more than its pattern, and keeps that as text.
nb::object unwrapped(nb::handle value) {
  return nb::getattr(value, "_graph_text", nb::getattr(value, "_native", value));
}

/// Vertices are numbered as `vertices` lists them, and then as the hyperedges mention them.
Structure from_pairs(nb::handle pairs, nb::handle vertices) {
  Statements said{};
  const auto added = [&](nb::handle labels, std::string_view what) {
    std::vector<VertexId> ids;
    for (const std::string& name : to_labels(labels, what)) {
      ids.emplace_back(said.vertices.insert(name).first);
    }
    return ids;
  };
  added(vertices, "vertices");
  for (const nb::handle item : to_sequence(pairs, "hyperedges")) {
    const nb::tuple pair = to_sequence(item, "a hyperedge");
    if (pair.size() != 2) refuse("a hyperedge", "(tail, head)", item);
    said.hyperedges.push_back({added(pair[0], "a tail"), added(pair[1], "a head")});
  }
  return Structure(std::move(said));
}

Structure make_structure(nb::handle source, nb::handle vertices) {
  const std::optional<Structure> structure = as_structure(unwrapped(source));
  if (!structure) return from_pairs(source, vertices);
  if (!to_labels(vertices, "vertices").empty()) {
    throw InputError("vertices goes with a list of hyperedges; in text, list them as 'a, b, c'");
  }
  return *structure;
}

auto hyperedges_of(const Structure& structure) {
  const Hypergraph graph =
      without_gil([&](const Progress& progress) { return structure.hypergraph(progress); });
  ListOf<std::pair<NameTuple, NameTuple>> list;
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    list.append(nb::make_tuple(to_python(graph.names(), graph.tail(edge)),
                               to_python(graph.names(), graph.head(edge))));
  }
  return list;
}

template <std::vector<Edge> Statements::*Kind>
auto edges_of(const Structure& structure) {
  ListOf<std::pair<nb::str, nb::str>> list;
  for (const auto& [first, second] : structure.statements().*Kind) {
    list.append(
        nb::make_tuple(to_python(structure.names()[first]), to_python(structure.names()[second])));
  }
  return list;
}

auto declared_states(const Structure& structure) {
  DictOf<ListOf<nb::str>> states;
  for (VertexId vertex; vertex < structure.names().size(); ++vertex) {
    const std::vector<std::string>& labels = structure.statements().states[vertex];
    if (!labels.empty()) states[to_python(structure.names()[vertex])] = to_python(labels);
  }
  return states;
}

auto components_of(const Structure& structure) {
  const Hypergraph& graph = structure.outline();
  ListOf<NameTuple> list;
  for (ComponentId component; component < graph.component_count(); ++component) {
    list.append(to_python(graph.names(), graph.members(component)));
  }
  return list;
}

NameTuple noisy_vertices(const Structure& structure) {
  std::vector<VertexId> effects;
  for (const NoisyVertex& noisy : structure.statements().noisy) effects.push_back(noisy.effect);
  return to_python(structure.names(), effects);
}

/// The numbers of vertices, arrows, lines, explicit hyperedges and confounded pairs.
auto sizes_of(const Structure& structure) {
  const Statements& said = structure.statements();
  return std::tuple(said.vertices.size(), said.arrows.size(), said.lines.size(),
                    said.hyperedges.size(), said.confounded.size());
}

}  // namespace

Structure to_structure(nb::handle value, std::string_view what) {
  if (const std::optional<Structure> structure = as_structure(unwrapped(value))) return *structure;
  refuse(what, "structure text, a path, a Hypergraph or a Model", value);
}

std::string to_text_or_path(nb::handle value, std::string_view what) {
  if (nb::isinstance<nb::str>(value)) return std::string(to_text(value, what));
  return to_path(value).native();
}

StructureOrPattern to_structure_or_pattern(nb::handle value) {
  const nb::object native = unwrapped(value);
  if (nb::isinstance<Pattern>(native)) return nb::cast<Pattern>(native);
  if (nb::isinstance<BoundModel>(native)) {
    return graph_of(nb::cast<const BoundModel&>(native).model());
  }
  const bool is_path = nb::hasattr(native, "__fspath__");
  if (!is_path && !nb::isinstance<nb::str>(native)) return to_structure(value);
  const std::string text = to_text_or_path(native, "structure");
  if (is_path && is_structure_text(text)) return to_structure(value);  // It names no file.
  return without_gil(
      [&](const Progress& progress) { return load_structure_or_pattern(text, progress); });
}

void bind_graph(nb::module_& module) {
  nb::class_<Structure>(module, "Structure")
      .def("sizes", sizes_of)
      .def("vertices", [](const Structure& self) { return to_python(self.names().all()); })
      .def("hyperedges", hyperedges_of)
      .def("arrows", edges_of<&Statements::arrows>)
      .def("lines", edges_of<&Statements::lines>)
      .def("confounded", edges_of<&Statements::confounded>)
      .def("hidden",
           [](const Structure& self) { return to_python(self.names(), self.statements().hidden); })
      .def("noisy", noisy_vertices)
      .def("states", declared_states)
      .def("components", components_of)
      .def("text", [](const Structure& self) { return to_python(format_structure(self)); });
  module.def("make_structure", make_structure, kAny, kAny);
  module.def(
      "any_member",
      [](nb::handle graph) { return member_of(to_structure_or_pattern(graph)).structure; }, kAny);
  module.def(
      "graph_text", [](nb::handle graph) { return format_graph(to_structure_or_pattern(graph)); },
      kAny);
  module.def(
      "save_graph",
      [](nb::handle value, nb::handle name) {
        const StructureOrPattern graph = to_structure_or_pattern(value);
        const std::filesystem::path path = to_path(name);
        return to_python(without_gil(
            [&](const Progress& progress) { return save_graph(graph, path, progress); }));
      },
      kAny, kAny);
  module.def("parse_structure", [](std::string_view text) { return parse_structure(text); });
}

}  // namespace hyperdo::python
