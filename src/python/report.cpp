#include "hyperdo/view/report.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

#include "hyperdo/view/text.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/data.hpp"
#include "python/interventions.hpp"
#include "python/queries.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// `asked` has the keywords of `Model.report` as its attributes.
ReportOptions to_report_options(const Model& model, nb::handle asked) {
  ReportOptions options{.versus = to_settings(model, asked.attr("versus"), "versus"),
                        .lowest = static_cast<bool>(nb::bool_(nb::getattr(asked, "lowest"))),
                        .query = {to_memory_limit(asked.attr("memory_limit"))}};
  const auto if_given = [&](const char* name, const auto& take) {
    if (const nb::object value = nb::getattr(asked, name); !value.is_none()) take(value);
  };
  if_given("title", [&](nb::handle value) { options.title = to_text(value, "title"); });
  if_given("outcome", [&](nb::handle value) { options.outcome = to_outcome(model, value); });
  if_given("treatment", [&](nb::handle value) {
    if (is_mapping(value)) {
      options.treated = to_settings(model, value, "treatment");
    } else {
      options.treatments = to_vertices(model.graph(), value, "treatment");
    }
  });
  if_given("interval", [&](nb::handle value) {
    options.skips_intervals = value.is(Py_False);
    if (!options.skips_intervals) options.level = to_level(value);
  });
  if_given("max_interventions", [&](nb::handle value) {
    options.max_interventions = to_whole(value, "max_interventions");
  });
  if_given("source",
           [&](nb::handle value) { options.data = nb::cast<BoundSource&>(value).source; });
  if_given("weight", [&](nb::handle value) { options.check.weight = to_label(value, "weight"); });
  if_given("intervened",
           [&](nb::handle value) { options.check.intervened = to_label(value, "intervened"); });
  options.check.alpha = to_number(asked.attr("alpha"), "alpha");
  return options;
}

/// The page, and its content as JSON.
std::tuple<std::string, std::string> report_views(const BoundModel& bound, nb::handle asked) {
  ReportOptions options = to_report_options(bound.model(), asked);
  const Engine& engine = bound.engine();
  return without_gil([&](const Progress& progress) {
    options.query.progress = progress;
    const Report report = make_report(engine, options);
    return std::tuple(to_html(report, progress), to_json(report));
  });
}

void save_report_page(const std::string& html, nb::handle name) {
  const std::filesystem::path path = to_path(name);
  without_gil([&](const Progress& progress) { save_page(html, path, progress); });
}

}  // namespace

void bind_report(nb::module_& module) {
  module.def("report", report_views, nb::arg(), kAny);
  module.def("printable", printable);
  module.def("save_page", save_report_page, nb::arg(), kAny);
}

}  // namespace hyperdo::python
