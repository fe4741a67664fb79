#include "hyperdo/view/counterfactual.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

#include "hyperdo/infer/hidden.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/queries.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// As JSON, text and HTML.
using BoundsViews = std::tuple<std::string, std::string, std::string>;

template <class Asked>
BoundsViews bounds_views(const BoundModel& bound, const Asked& question, nb::handle interval,
                         nb::handle memory_limit, std::size_t rows_shown) {
  std::optional<double> level;
  if (!interval.is_none() && !interval.is(Py_False)) level = to_level(interval);
  const double bytes = to_memory_limit(memory_limit);
  const Engine& engine = bound.engine();
  return without_gil([&](const Progress& progress) {
    const Model& model = engine.model();
    const BoundsReport report = report_bounds(engine, question, level, {bytes, progress});
    return BoundsViews(to_json(model, question, report),
                       to_text(model, question, report, rows_shown),
                       to_html(model, question, report, rows_shown));
  });
}

BoundsViews ask_counterfactual(const BoundModel& bound, nb::handle targets, nb::handle seen,
                               nb::handle intervention, nb::handle interval,
                               nb::handle memory_limit, std::size_t rows_shown) {
  const Model& model = bound.model();
  CounterfactualQuestion question{to_vertices(model.graph(), targets, "targets"),
                                  to_settings(model, seen, "seen"),
                                  to_settings(model, intervention, "do")};
  if (question.targets.empty()) question.targets = default_targets(model);
  return bounds_views(bound, question, interval, memory_limit, rows_shown);
}

BoundsViews ask_causation(const BoundModel& bound, nb::handle cause, nb::handle effect,
                          nb::handle versus, nb::handle seen, nb::handle interval,
                          nb::handle memory_limit, std::size_t rows_shown) {
  const Model& model = bound.model();
  const auto event = [&](nb::handle value, std::string_view what) {
    const std::vector<Setting> settings = to_settings(model, value, what);
    if (settings.size() != 1) refuse(what, "a mapping of one variable to its state", value);
    return settings[0];
  };
  CausationQuestion question{
      event(cause, "cause"), event(effect, "effect"), {}, to_settings(model, seen, "seen")};
  if (!versus.is_none()) question.versus = to_state(model, question.cause.variable, versus);
  return bounds_views(bound, question, interval, memory_limit, rows_shown);
}

}  // namespace

void bind_counterfactuals(nb::module_& module) {
  module.def("counterfactual", ask_counterfactual, nb::arg(), kAny, kAny, kAny, kAny, kAny,
             nb::arg());
  module.def("causation", ask_causation, nb::arg(), kAny, kAny, kAny, kAny, kAny, kAny, nb::arg());
}

}  // namespace hyperdo::python
