#pragma once

#include <nanobind/nanobind.h>

namespace hyperdo::python {

/// Each file binds one area of `hyperdo._core`, which the package in python/hyperdo wraps.
void bind_errors();
void bind_graph(nanobind::module_& module);
void bind_structure_tools(nanobind::module_& module);
void bind_equivalence(nanobind::module_& module);
void bind_model(nanobind::module_& module);
void bind_separation(nanobind::module_& module);
void bind_identification(nanobind::module_& module);
void bind_data(nanobind::module_& module);
void bind_files(nanobind::module_& module);
void bind_answers(nanobind::module_& module);
void bind_queries(nanobind::module_& module);
void bind_sampling(nanobind::module_& module);
void bind_data_questions(nanobind::module_& module);
void bind_counterfactuals(nanobind::module_& module);
void bind_effect(nanobind::module_& module);
void bind_network(nanobind::module_& module);
void bind_drawing(nanobind::module_& module);
void bind_ranking(nanobind::module_& module);
void bind_report(nanobind::module_& module);
void bind_learning(nanobind::module_& module);
void bind_fit(nanobind::module_& module);

/// An argument that the binding checks itself, so it may be anything, even None.
inline constexpr auto kAny = nanobind::arg().none();

}  // namespace hyperdo::python
