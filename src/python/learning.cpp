#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <tuple>
#include <utility>

#include "hyperdo/io/structures.hpp"
#include "hyperdo/search/learned_graph.hpp"
#include "hyperdo/view/learned.hpp"
#include "python/bindings.hpp"
#include "python/data.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

bool is_text_or_path(nb::handle value) {
  return nb::isinstance<nb::str>(value) || nb::hasattr(value, "__fspath__");
}

/// Like `to_labels`, but the order has no meaning, so a set will do.
std::vector<std::string> to_name_set(nb::handle value, std::string_view what) {
  if (value.is_none()) return {};
  return to_labels(PyAnySet_Check(value.ptr()) ? nb::list(value) : value, what);
}

/// Text, a path or a graph; or a list of pairs, which are arrows, and of texts.
std::vector<Statements> to_known_edges(nb::handle value, std::string_view what) {
  if (value.is_none()) return {};
  if (is_text_or_path(value)) return {load_statements(to_text_or_path(value, what))};
  if (nb::hasattr(value, "_native")) return {statements_of(to_structure_or_pattern(value))};
  if (!nb::isinstance<nb::iterable>(value)) refuse(what, "text or a list of pairs", value);
  std::vector<Statements> all(1);
  for (const nb::handle item : value) {
    if (nb::isinstance<nb::str>(item)) {
      all.push_back(load_statements(to_text(item, what)));
      continue;
    }
    const std::vector<std::string> ends = to_labels(item, "an edge");
    if (ends.size() != 2 || ends[0] == ends[1]) refuse("an edge", "a pair of two names", item);
    Names& names = all[0].vertices;
    all[0].arrows.push_back(
        {VertexId(names.insert(ends[0]).first), VertexId(names.insert(ends[1]).first)});
  }
  return all;
}

Groups to_groups(nb::handle value, std::string_view what) {
  if (value.is_none()) return {};
  if (is_text_or_path(value)) return load_groups(to_text_or_path(value, what));
  Groups groups;
  for (const nb::handle group : to_sequence(value, what))
    groups.push_back(to_name_set(group, what));
  return groups;
}

/// `asked` has the keywords of `hyperdo.learn`.
LearnOptions to_learn_options(const DictOf<nb::object>& asked) {
  LearnOptions options;
  const auto take = [&](auto& option, const char* name, auto convert) {
    if (const nb::object value = asked[name]; !value.is_none()) option = convert(value, name);
  };
  const auto named = [](auto look_up) {
    return [=](nb::handle value, const char* name) { return look_up(to_text(value, name)); };
  };
  take(options.kind, "kind", named(kind_named));
  take(options.method, "method", named(dag_method_named));
  take(options.criterion, "criterion", named(criterion_named));
  take(options.sample_size, "sample_size", to_number);
  take(options.tabu, "tabu", to_whole);
  take(options.alpha, "alpha", to_number);
  take(options.max_given, "max_given", to_whole);
  take(options.max_order, "max_order", to_whole);
  take(options.gamma, "gamma", to_number);
  take(options.refine, "refine", to_structure);
  take(options.columns, "columns", to_name_set);
  take(options.ignore, "ignore", to_name_set);
  take(options.weight, "weight", to_label);
  take(options.intervened, "intervened", to_label);
  take(options.family, "family", named(family_named));
  take(options.required, "require", to_known_edges);
  take(options.forbidden, "forbid", to_known_edges);
  take(options.tiers, "tiers", to_groups);
  take(options.blocks, "blocks", to_groups);
  take(options.bootstrap, "bootstrap", to_whole);
  take(options.seed, "seed", to_whole);
  const nb::object mutual = asked["mutual"];
  if (!is_boolean(mutual)) refuse("mutual", "True or False", mutual);
  options.mutual = static_cast<bool>(nb::bool_(mutual));
  if (options.columns.empty() && !asked["columns"].is_none()) {
    refuse("columns", "some names, or None for all", asked["columns"]);
  }
  return options;
}

/// The pattern, and then the graph's own text, the JSON, and the table as text and as HTML.
auto learned_views(const BoundSource& data, const DictOf<nb::object>& asked,
                   std::size_t rows_shown) {
  LearnOptions options = to_learn_options(asked);
  const auto header = options.columns.empty() ? data.header() : std::vector<std::string>();
  return without_gil([&](const Progress& progress) {
    options.progress = progress;
    const Learned found = learn(data.source, header, options);
    return std::tuple(found.pattern, format_graph(graph_of(found, progress)) + '\n', to_json(found),
                      hyperdo::to_text(found, rows_shown), to_html(found, rows_shown));
  });
}

auto distance_views(nb::handle found, nb::handle truth, bool as_written, std::size_t rows_shown) {
  const StructureOrPattern first = to_structure_or_pattern(found);
  const StructureOrPattern second = to_structure_or_pattern(truth);
  return without_gil([&](const Progress& progress) {
    const StructureDistance distance = distance_between(first, second, as_written, progress);
    return std::tuple(to_json(distance), hyperdo::to_text(distance, rows_shown),
                      to_html(distance, rows_shown));
  });
}

}  // namespace

void bind_learning(nb::module_& module) {
  module.def("learn", learned_views);
  module.def("compare", distance_views, kAny, kAny, nb::arg(), nb::arg());
}

}  // namespace hyperdo::python
