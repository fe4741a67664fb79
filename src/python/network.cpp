#include "hyperdo/view/network.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <optional>
#include <string>

#include "hyperdo/core/error.hpp"
#include "hyperdo/io/structures.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/data.hpp"
#include "python/queries.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

using OptionalSource = std::optional<BoundSource>;

DataSource source_or_none(const OptionalSource& bound) {
  return bound ? bound->source : DataSource();
}

UnitNetwork make_network(nb::handle unit, const OptionalSource& units, const OptionalSource& ties,
                         const OptionalSource& groups, nb::handle id, nb::handle ends,
                         bool drops_unknown, nb::handle estimator, nb::handle bootstrap,
                         nb::handle interval, nb::handle seed) {
  const std::string path_or_text = nb::isinstance<nb::str>(unit)
                                       ? std::string(to_text(unit, "template"))
                                       : to_path(unit).string();
  NetworkTables tables{
      source_or_none(units), source_or_none(ties), source_or_none(groups), to_label(id, "id"), {},
      drops_unknown};
  if (!ends.is_none()) tables.ends = to_labels(ends, "ends");
  NetworkOptions options{names_coding(to_text(estimator, "estimator")),
                         to_whole(bootstrap, "bootstrap"),
                         {},
                         to_whole(seed, "seed")};
  if (!interval.is_none() && !interval.is(Py_False)) options.level = to_level(interval);
  return without_gil([&](Progress progress) {
    options.progress = std::move(progress);
    const StructureText text = structure_text(path_or_text);
    return UnitNetwork(text.text, tables, options, text.source);
  });
}

Setting to_unit_event(const UnitNetwork& network, nb::handle mapping, std::string_view what) {
  const std::vector<Setting> events = to_settings(network.labels(), mapping, what);
  if (events.size() != 1)
    refuse(what, "one variable and its state, such as {'ill': 'yes'}", mapping);
  return events[0];
}

NetworkEffects network_effects(const UnitNetwork& network, nb::handle outcome, nb::handle treatment,
                               nb::handle control, nb::handle share, nb::handle baseline,
                               nb::handle named, const OptionalSource& cut, nb::handle precision,
                               nb::handle max_draws, nb::handle seed) {
  NetworkQuestion question{.outcome = to_unit_event(network, outcome, "outcome"),
                           .cut = source_or_none(cut),
                           .precision = to_number(precision, "precision"),
                           .seed = to_whole(seed, "seed")};
  if (!treatment.is_none()) question.treatment = to_unit_event(network, treatment, "treatment");
  if (!control.is_none()) question.control = to_label(control, "control");
  if (!share.is_none()) question.share = to_number(share, "share");
  if (!baseline.is_none()) question.baseline = to_number(baseline, "baseline");
  if (!max_draws.is_none()) question.max_draws = to_whole(max_draws, "max_draws");
  if (!named.is_none()) {
    question.units = to_labels(named, "named");
    if (question.units.empty()) refuse("named", "at least one id, or None", named);
  }
  return without_gil([&](Progress progress) {
    question.progress = std::move(progress);
    return network.effects(question);
  });
}

/// Each variable's name, states and codes.
ListOf<nb::typed<nb::tuple, nb::str, ListOf<nb::str>, nb::bytes>> network_sample(
    const UnitNetwork& network, nb::handle seed_value) {
  const std::uint64_t seed = to_whole(seed_value, "seed");
  const Dataset table =
      without_gil([&](const Progress& progress) { return network.sample(seed, progress); });
  nb::list columns;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    columns.append(
        nb::make_tuple(table.names[i], to_python(table.states[i]),
                       nb::bytes(table.rows.columns[i].data(), table.rows.size * sizeof(Code))));
  }
  return columns;
}

}  // namespace

void bind_network(nb::module_& module) {
  nb::class_<NetworkEffects>(module, "NetworkEffects")
      .def("json", [](const NetworkEffects& effects) { return to_json(effects); })
      .def("text", [](const NetworkEffects& effects) { return hyperdo::to_text(effects); })
      .def("html", [](const NetworkEffects& effects) { return to_html(effects); });
  nb::class_<UnitNetwork>(module, "Network")
      .def("json", [](const UnitNetwork& network) { return to_json(network.summary()); })
      .def("text", [](const UnitNetwork& network) { return hyperdo::to_text(network.summary()); })
      .def("html", [](const UnitNetwork& network) { return to_html(network.summary()); })
      .def("ids", [](const UnitNetwork& network) { return to_python(network.ids()); })
      .def("effects", network_effects, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny)
      .def("sample", network_sample, kAny)
      .def("model", [](const UnitNetwork& network) {
        return BoundModel(without_gil([&](const Progress&) { return network.model(); }));
      });
  module.def("network", make_network, kAny, kAny, kAny, kAny, kAny, kAny, nb::arg(), kAny, kAny,
             kAny, kAny);
}

}  // namespace hyperdo::python
