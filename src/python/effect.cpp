#include "hyperdo/view/effect.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tuple>
#include <utility>

#include "hyperdo/causal/score.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/data.hpp"
#include "python/interventions.hpp"
#include "python/queries.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

/// A report as JSON, text and HTML.
using EffectViews = std::tuple<std::string, std::string, std::string>;

Pattern to_pattern(nb::handle value) {
  StructureOrPattern graph = to_structure_or_pattern(value);
  if (auto* pattern = std::get_if<Pattern>(&graph)) return std::move(*pattern);
  if (const auto* member = std::get_if<ClassMember>(&graph); member != nullptr && is_dag(*member)) {
    return pattern_of(*member);
  }
  refuse("pattern", "a Pattern, such as graph.cpdag(), or text such as 'pdag { a -- b }'", value);
}

/// `asked` has the keywords of `Model.effect` as its attributes.
Experiment to_experiment(const Model& model, nb::handle asked) {
  const auto part = [&](const char* name) { return nb::getattr(asked, name); };
  Experiment experiment{to_outcome(model, part("outcome")),
                        to_conditions(model, part("given"), part("do"), part("likelihood"),
                                      part("shift"), part("policy")),
                        {.intervention = to_settings(model, part("versus"), "versus"),
                         .shifts = to_shifts(model, part("versus_shift")),
                         .policy = to_policy(model, part("versus_policy"))}};
  experiment.given.swap(experiment.treated.given);
  experiment.likelihoods.swap(experiment.treated.likelihoods);
  const nb::object treatment = part("treatment");
  if (is_mapping(treatment)) {
    for (const Setting& treated : to_settings(model, treatment, "treatment")) {
      add_treatment(experiment, model, treated);
    }
  } else {
    for (const VertexId variable : to_vertices(model.graph(), treatment, "treatment")) {
      add_treatment(experiment, model, variable);
    }
  }
  return experiment;
}

/// `report(experiment, options)` is called without the GIL.
template <class Report>
EffectViews effect_views(const Model& labels, nb::handle asked, std::size_t rows_shown,
                         Report report) {
  const Experiment experiment = to_experiment(labels, asked);
  EffectOptions options{
      .distribution = static_cast<bool>(nb::bool_(nb::getattr(asked, "distribution"))),
      .query = {to_memory_limit(nb::getattr(asked, "memory_limit"))}};
  if (const nb::object sampling = nb::getattr(asked, "sampling"); !sampling.is_none()) {
    options.sampling = nb::cast<SampleOptions>(sampling);
  }
  const nb::object level = nb::getattr(asked, "interval");
  options.skips_intervals = level.is(Py_False);
  if (!level.is_none() && !options.skips_intervals) options.level = to_level(level);
  return without_gil([&](const Progress& progress) {
    options.query.progress = progress;
    const EffectReport found = report(experiment, options);
    return std::tuple(to_json(found), hyperdo::to_text(found, rows_shown),
                      to_html(found, rows_shown));
  });
}

EffectViews effect_in_model(const BoundModel& bound, nb::handle pattern, nb::handle asked,
                            std::size_t rows_shown) {
  const Engine& engine = bound.engine();
  const auto over = pattern.is_none() ? std::nullopt : std::optional(to_pattern(pattern));
  return effect_views(bound.model(), asked, rows_shown, [&](const auto&... question) {
    return over ? report_effect(engine, *over, question...) : report_effect(engine, question...);
  });
}

EffectViews effect_in_data(nb::handle structure, const BoundSource& data, FitOptions options,
                           nb::handle asked, std::size_t rows_shown) {
  StructureOrPattern graph = to_structure_or_pattern(structure);
  const Study study = without_gil([&](const Progress& progress) {
    options.progress = progress;
    return read_study(std::move(graph), data.source, std::move(options));
  });
  return effect_views(study.labels, asked, rows_shown,
                      [&](const auto&... question) { return report_effect(study, question...); });
}

/// The distribution, and whether it rests on a gap in the data.
std::tuple<std::vector<double>, bool> score_in_model(const BoundModel& bound, nb::handle asked) {
  const Experiment experiment = to_experiment(bound.model(), asked);
  const double bytes = to_memory_limit(nb::getattr(asked, "memory_limit"));
  const Engine& engine = bound.engine();
  return without_gil([&](const Progress& progress) {
    const Conditions arm = experiment.arms()[0];
    const QueryOptions options{bytes, progress};
    std::vector<double> chances = score_distribution(engine, experiment.outcome, arm, options);
    const Gaps gaps = named_gaps(engine, outcome_variables(experiment.outcome), arm, {}, options);
    return std::tuple(std::move(chances), gaps && !gaps->empty());
  });
}

}  // namespace

void bind_effect(nb::module_& module) {
  module.def("effect_in_model", effect_in_model, nb::arg(), kAny, kAny, nb::arg());
  module.def("effect_in_data", effect_in_data, kAny, nb::arg(), nb::arg(), kAny, nb::arg());
  module.def("score_distribution", score_in_model, nb::arg(), kAny);
  module.def("to_pattern", to_pattern, kAny);
}

}  // namespace hyperdo::python
