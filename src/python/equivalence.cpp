#include "hyperdo/view/equivalence.hpp"

#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "python/bindings.hpp"
#include "python/structures.hpp"
#include "python/values.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// The text and the JSON.
std::pair<std::string, std::string> verdict_views(const Equivalence& equivalence) {
  return {to_text(equivalence), to_json(equivalence)};
}

auto compare_markov(const Structure& first, nb::handle other) {
  const Structure second = to_structure(other, "other");
  return without_gil([&](const Progress& progress) {
    return verdict_views(markov_equivalent(first, second, progress));
  });
}

auto compare_factorisations(const Structure& first, nb::handle other, nb::handle in_first,
                            nb::handle in_second) {
  const auto one = to_vertices(first.outline(), in_first, "do");
  const Structure second = to_structure(other, "other");
  std::vector<VertexId> two = to_vertices(second.outline(), in_second, "other_do");
  if (in_second.is_none()) {
    // `in_first` may be an iterator, which is spent.
    for (const VertexId vertex : one) two.push_back(second.outline().id(first.names()[vertex]));
  }
  return without_gil([&](const Progress& progress) {
    return verdict_views(factorisation_equivalent(first, second, one, two, progress));
  });
}

template <auto List>
ListOf<NameTuple> complex_tuples(const Structure& structure, nb::handle limit) {
  std::size_t most = kAllComplexes;
  if (!limit.is_none()) {
    const double count = to_number(limit, "limit");
    if (count < 0 || count != std::trunc(count)) refuse("limit", "a count, or None", limit);
    most = static_cast<std::size_t>(std::min<double>(count, kMostComplexVertices));
  }
  const Complexes found =
      without_gil([&](const Progress& progress) { return List(structure, most, progress); });
  if (!found.is_complete && found.paths.size() < most) {
    throw LimitError(
        fmt::format("there are too many to list; pass limit={} or less", found.paths.size()));
  }
  ListOf<NameTuple> list;
  for (const Complex& path : found.paths) list.append(to_python(structure.names(), path));
  return list;
}

Pattern make_pattern(nb::handle arrows, nb::handle undirected, nb::handle vertices) {
  Names names;
  for (const std::string& name : to_labels(vertices, "vertices")) names.insert(name);
  const auto added = [&](nb::handle pairs, std::string_view what) {
    std::vector<Edge> edges;
    for (const nb::handle item : to_sequence(pairs, what)) {
      const std::vector<std::string> ends = to_labels(item, "an edge");
      if (ends.size() != 2) refuse("an edge", "a pair of names", item);
      edges.push_back(
          {VertexId(names.insert(ends[0]).first), VertexId(names.insert(ends[1]).first)});
    }
    return edges;
  };
  std::vector<Edge> known = added(arrows, "arrows");
  std::vector<Edge> unknown = added(undirected, "undirected");
  return {std::move(names), std::move(known), std::move(unknown)};
}

template <auto Edges>
auto pattern_pairs(const Pattern& pattern) {
  ListOf<std::pair<nb::str, nb::str>> list;
  for (const auto [first, second] : (pattern.*Edges)()) {
    list.append(
        nb::make_tuple(to_python(pattern.names()[first]), to_python(pattern.names()[second])));
  }
  return list;
}

template <class Argument, auto Function>
auto with_progress(const Argument& argument) {
  return without_gil([&](const Progress& progress) { return Function(argument, progress); });
}

}  // namespace

void bind_equivalence(nb::module_& module) {
  nb::class_<DagLister>(module, "DagLister").def("next", [](DagLister& lister) {
    return without_gil([&](const Progress& progress) { return lister.next(progress); });
  });
  nb::class_<Pattern>(module, "Pattern")
      .def("vertices", [](const Pattern& pattern) { return to_python(pattern.names().all()); })
      .def("arrows", pattern_pairs<&Pattern::arrows>)
      .def("undirected", pattern_pairs<&Pattern::undirected>)
      .def("text", [](const Pattern& pattern, std::size_t rows) { return to_text(pattern, rows); })
      .def("is_extendable", with_progress<Pattern, is_extendable>)
      .def("dag", with_progress<Pattern, dag_extension>)
      .def("apply_meek_rules", with_progress<Pattern, apply_meek_rules>)
      .def("count_dags", with_progress<Pattern, count_dags>)
      .def("dags", [](const Pattern& pattern) {
        return without_gil([&](const Progress& progress) { return DagLister(pattern, progress); });
      });
  module.def("make_pattern", make_pattern, kAny, kAny, kAny);
  module.def("cpdag", with_progress<Structure, cpdag>);
  module.def("largest_chain_graph", [](const Structure& structure) {
    return without_gil([&](const Progress&) { return largest_chain_graph(structure); });
  });
  module.def("complexes", complex_tuples<minimal_complexes>, nb::arg(), kAny);
  module.def("immoralities", complex_tuples<immoralities>, nb::arg(), kAny);
  module.def("markov_equivalent", compare_markov, nb::arg(), kAny);
  module.def("factorisation_equivalent", compare_factorisations, nb::arg(), kAny, kAny, kAny);
}

}  // namespace hyperdo::python
