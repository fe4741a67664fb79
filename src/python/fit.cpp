#include "hyperdo/view/fit.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <cmath>
#include <utility>
#include <vector>

#include "hyperdo/learn/fit_member.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/data.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

void make_fit_options(FitOptions* place, nb::handle prior, nb::handle max_order, nb::handle weight,
                      nb::handle intervened, nb::handle estimator, nb::handle bootstrap,
                      nb::handle restarts, nb::handle seed, nb::handle max_iterations,
                      nb::handle tolerance, nb::handle family) {
  FitOptions options{.family = family_named(to_text(family, "family")),
                     .prior = to_number(prior, "prior"),
                     .estimator = estimator_named(to_text(estimator, "estimator")),
                     .tolerance = to_number(tolerance, "tolerance"),
                     .max_iterations = to_whole(max_iterations, "max_iterations"),
                     .restarts = to_whole(restarts, "restarts"),
                     .bootstrap = to_whole(bootstrap, "bootstrap"),
                     .seed = to_whole(seed, "seed")};
  if (!max_order.is_none()) options.max_order = to_whole(max_order, "max_order");
  for (const auto& [column, value, what] : {std::tuple(&options.weight, weight, "weight"),
                                            {&options.intervened, intervened, "intervened"}}) {
    if (!value.is_none()) *column = to_label(value, what);
  }
  new (place) FitOptions(std::move(options));
}

template <class T>
nb::bytes bytes_of(const std::vector<T>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

/// Calls `resample(columns, weights)`, which returns fitted models, and joins their resamples.
std::vector<Tables> resamples_from(nb::handle resample, const Dataset& counts) {
  const nb::gil_scoped_acquire gil;
  nb::list columns;
  for (std::size_t i = 0; i < counts.names.size(); ++i) {
    columns.append(nb::make_tuple(counts.names[i], to_python(counts.states[i]),
                                  bytes_of(counts.rows.columns[i])));
  }
  std::vector<Tables> all;
  const nb::object parts = resample(columns, bytes_of(counts.rows.weights));
  for (const nb::handle part : parts) {
    const std::vector<Tables>& some =
        nb::cast<const BoundModel&>(part).model().fit_record()->resamples;
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

/// The model, and whether the fit converged.
std::pair<BoundModel, bool> fitted(nb::handle value, const BoundSource& data, FitOptions options,
                                   std::size_t first_resample, nb::handle resample) {
  options.first_resample = first_resample;
  if (!resample.is_none())
    options.resample_elsewhere = [resample](const Dataset& counts) {
      return resamples_from(resample, counts);
    };
  const StructureOrPattern graph = to_structure_or_pattern(value);
  const Model model = without_gil([&](Progress progress) {
    options.progress = std::move(progress);
    return fit(member_of(graph, options.progress), data.source, options);
  });
  return {BoundModel(model), model.fit_record()->converged};
}

std::string likelihood_ratio_json(const BoundModel& first, const BoundModel& second) {
  return to_json(
      Comparison{first.model(), second.model(), likelihood_ratio(first.model(), second.model())});
}

}  // namespace

void bind_fit(nb::module_& module) {
  nb::class_<FitOptions>(module, "FitOptions")
      .def("__init__", make_fit_options, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny, kAny,
           kAny);
  module.def("fit", fitted, kAny, nb::arg(), nb::arg(), nb::arg(), kAny);
  module.def("likelihood_ratio_json", likelihood_ratio_json);
  module.def("is_fitted",
             [](const BoundModel& bound) { return bound.model().fit_record() != nullptr; });
  module.def("fit_figures_json",
             [](const BoundModel& bound) { return figures_to_json(FitSummary{bound.model()}); });
  module.def("fit_json",
             [](const BoundModel& bound) { return to_json(FitSummary{bound.model()}); });
  module.def("fit_text", [](const BoundModel& bound, std::size_t max_rows) {
    return hyperdo::to_text(FitSummary{bound.model()}, max_rows);
  });
  module.def("fit_html", [](const BoundModel& bound, std::size_t max_rows) {
    return to_html(FitSummary{bound.model()}, max_rows);
  });
}

}  // namespace hyperdo::python
