#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <optional>
#include <tuple>

#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/data_report.hpp"
#include "hyperdo/view/predictions.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/data.hpp"
#include "python/interventions.hpp"
#include "python/structures.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

std::optional<std::string> optional_column(nb::handle name, std::string_view what) {
  return name.is_none() ? std::nullopt : std::optional(to_label(name, what));
}

/// None unless the structure is a model or names a model's file.
std::vector<Variable> variables_if_model(nb::handle structure) {
  const nb::object native = nb::getattr(structure, "_native", structure);
  if (nb::isinstance<BoundModel>(native))
    return variables_of(nb::cast<const BoundModel&>(native).model());
  if (!nb::isinstance<nb::str>(native) && !nb::hasattr(native, "__fspath__")) return {};
  const std::string path = to_text_or_path(native, "structure");
  if (!is_model_file(path)) return {};
  return without_gil([&](const Progress& progress) { return variables_of(load(path, progress)); });
}

/// The report as JSON, text and HTML.
std::tuple<std::string, std::string, std::string> check_data(
    nb::handle structure, const BoundSource& data, nb::handle alpha, nb::handle weight,
    nb::handle intervened, nb::handle family, std::size_t rows_shown) {
  const Structure against = member_of(to_structure_or_pattern(structure)).structure;
  DataCheckOptions options{to_number(alpha, "alpha"), optional_column(weight, "weight"),
                           optional_column(intervened, "intervened"),
                           family_named(to_text(family, "family"))};
  options.variables = variables_if_model(structure);
  return without_gil([&](const Progress& progress) {
    options.progress = progress;
    const DataReport report = check(against, data.source, options);
    return std::tuple(to_json(report), to_text(report, rows_shown), to_html(report, rows_shown));
  });
}

void append_rows(std::vector<PredictedColumn>& whole, const Predictions& chunk) {
  if (whole.empty()) {
    whole = chunk.columns;
    return;
  }
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const PredictedColumn& more = chunk.columns[i];
    whole[i].states.insert(whole[i].states.end(), more.states.begin(), more.states.end());
    whole[i].numbers.insert(whole[i].numbers.end(), more.numbers.begin(), more.numbers.end());
  }
}

/// A column's name, its states or None, and the bytes of its codes or numbers.
using ColumnParts = nb::typed<nb::tuple, nb::str, nb::any, nb::bytes>;

nb::tuple parts_of(const Model& model, PredictedColumn column) {
  const auto bytes = column.variable ? std::as_bytes(std::span(column.states))
                                     : std::as_bytes(std::span(column.numbers));
  nb::object states = nb::none();
  if (column.variable) states = to_python(model.states(*column.variable));
  return nb::make_tuple(to_python(column.name), states, nb::bytes(bytes.data(), bytes.size()));
}

/// The columns, if they are wanted; the total log-likelihood; and the notices.
std::tuple<ListOf<ColumnParts>, double, ListOf<nb::str>> predict_rows(
    const BoundModel& bound, const BoundSource& data, nb::handle targets, bool impute,
    nb::handle weight, nb::handle intervened, nb::handle shift, nb::handle policy,
    bool wants_columns) {
  const Engine& engine = bound.engine();
  PredictOptions options{to_vertices(bound.model().graph(), targets, "targets"), impute,
                         optional_column(weight, "weight"),
                         optional_column(intervened, "intervened")};
  options.shifts = to_shifts(bound.model(), shift);
  options.policy = to_policy(bound.model(), policy);
  std::vector<PredictedColumn> whole;
  const PredictionSummary summary = without_gil([&](const Progress& progress) {
    options.query.progress = progress;
    return predict(engine, data.source, options, [&](const Predictions& chunk) {
      if (wants_columns) append_rows(whole, chunk);
    });
  });
  ListOf<ColumnParts> columns;
  for (PredictedColumn& column : whole) columns.append(parts_of(bound.model(), std::move(column)));
  return {columns, summary.log_likelihood, to_python(notices(bound.model(), summary))};
}

}  // namespace

void bind_data_questions(nb::module_& module) {
  module.def("check_data", check_data, kAny, nb::arg(), kAny, kAny, kAny, kAny, nb::arg());
  module.def("predict", predict_rows, nb::arg(), nb::arg(), kAny, nb::arg(), kAny, kAny, kAny, kAny,
             nb::arg());
}

}  // namespace hyperdo::python
