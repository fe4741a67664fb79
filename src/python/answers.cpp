#include "python/answers.hpp"

#include <fmt/core.h>

#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/view/answers.hpp"
#include "infer/readout.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"

namespace hyperdo::python {
namespace {

template <class Result>
std::size_t position_of(Answer<Result>& answer, nb::handle name) {
  const Model& model = answer.model.model();
  const std::vector<VertexId>& targets = answer.result.targets;
  const VertexId variable = to_variable(model, name);
  if (variable < targets.size() && targets[variable] == variable) return variable;
  if (targets.size() == 1 && targets[0] == variable) return 0;
  for (std::size_t i = answer.positions.size(); i < targets.size(); ++i) {
    answer.positions.emplace(targets[i], i);
  }
  const auto found = answer.positions.find(variable);
  if (found != answer.positions.end()) return found->second;
  throw InputError(fmt::format("'{}' is not a target of this query; its targets are {}",
                               model.name(variable), listed(model.graph().names(), targets)));
}

/// Also says whether the variable is a measurement.
std::pair<DictOf<double>, bool> distribution_of(Answer<Marginals>& answer, nb::handle name) {
  const std::size_t position = position_of(answer, name);
  const VertexId target = answer.result.targets[position];
  return {answer.model.distribution(target, answer.result.of(position)),
          answer.model.model().is_measurement(target)};
}

Array matrix_of(const Answer<RowMarginals>& answer) {
  const RowMarginals& rows = answer.result;
  return {rows.probabilities.data(), {rows.log_evidence.size(), rows.starts.back()}};
}

/// The model's own spelling of a state.
nb::str state_of(const Answer<Marginals>& answer, nb::handle name, nb::handle label) {
  const Model& model = answer.model.model();
  const VertexId variable = to_variable(model, name);
  return to_python(model.states(variable)[to_state(model, variable, label)]);
}

auto distributions_of(const Answer<Marginals>& answer) {
  DictOf<DictOf<double>> dict;
  for (std::size_t position = 0; position < answer.result.targets.size(); ++position) {
    const VertexId target = answer.result.targets[position];
    dict[answer.model.name(target)] = answer.model.distribution(target, answer.result.of(position));
  }
  return dict;
}

/// The first column of a target's probabilities, and the one past its last.
std::pair<std::size_t, std::size_t> columns_of(Answer<RowMarginals>& answer, nb::handle name) {
  const std::size_t position = position_of(answer, name);
  return {answer.result.starts[position], answer.result.starts[position + 1]};
}

double joint_probability(const Answer<Joint>& answer, nb::handle key) {
  const auto labels = PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  const Model& model = answer.model.model();
  const std::vector<VertexId>& targets = answer.result.targets;
  if (labels.size() != targets.size()) {
    refuse("the key", "one state for each of " + listed(model.graph().names(), targets), labels);
  }
  std::size_t entry = 0;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    entry = entry * model.state_count(targets[i]) + to_state(model, targets[i], labels[i]);
  }
  return answer.result.probabilities[entry];
}

std::vector<std::size_t> starts_of(const Model& model) {
  return marginal_starts(model, all_variables(model));
}

std::vector<double> copied(const Array& array) {
  return {array.data(), array.data() + array.size()};
}

/// `intervals` is None, or PlainIntervals.
template <class Result>
Support to_support(const PlainGaps& gaps, nb::handle intervals) {
  Support support{std::nullopt};
  if (gaps) {
    std::vector<NamedGap>& named = support.gaps.emplace();
    for (const auto& [variables, probability, example, row] : *gaps) {
      named.push_back({variables, probability, example, row});
    }
  }
  if (intervals.is_none()) return support;
  auto [level, resamples, lower, upper] = nb::cast<PlainIntervals<Result>>(intervals);
  support.intervals = {level, resamples, std::move(lower.result), std::move(upper.result)};
  return support;
}

/// What all answers have.
template <class Result>
auto bind_answer(nb::module_& module, const char* name) {
  using Self = Answer<Result>;
  const auto view = [](const Self& self, bool as_html, std::size_t max_rows, const PlainGaps& gaps,
                       nb::handle intervals, const std::optional<Sampling>& sampling) {
    Support support = to_support<Result>(gaps, intervals);
    support.sampling = sampling;
    return as_html ? to_html(self.model.model(), self.result, max_rows, support)
                   : hyperdo::to_text(self.model.model(), self.result, max_rows, support);
  };
  return nb::class_<Self>(module, name)
      .def("model", [](const Self& self) { return self.model; })
      .def("view", view, nb::arg(), nb::arg(), kAny, kAny, kAny);
}

/// An answer that is a table of probabilities.
template <class Result>
auto bind_table(nb::module_& module, const char* name) {
  using Self = Answer<Result>;
  const auto probabilities = [](const Self& self) {
    return Array(self.result.probabilities.data(), {self.result.probabilities.size()});
  };
  return bind_answer<Result>(module, name)
      .def("probabilities", probabilities, kKeepsOwner)
      .def("target_count", [](const Self& self) { return self.result.targets.size(); })
      .def("targets", [](const Self& self) {
        return to_python(self.model.model().graph().names(), self.result.targets);
      });
}

template <class Result>
LogEvidence log_evidence_of(const Answer<Result>& answer) {
  return answer.result.log_evidence;
}

Array log_evidence_by_row(const Answer<RowMarginals>& answer) {
  return {answer.result.log_evidence.data(), {answer.result.log_evidence.size()}};
}

// Unpickling. `bound` has the answer's targets, and no other variable.

Answer<Marginals> restore_marginals(const BoundModel& bound, const Array& probabilities,
                                    LogEvidence log_evidence) {
  const Model& model = bound.model();
  return {bound, {all_variables(model), copied(probabilities), starts_of(model), log_evidence}};
}

Answer<RowMarginals> restore_rows(const BoundModel& bound, const Array& probabilities,
                                  const Array& log_evidence) {
  const Model& model = bound.model();
  return {bound,
          {all_variables(model), copied(probabilities), starts_of(model), copied(log_evidence)}};
}

Answer<Joint> restore_joint(const BoundModel& bound, const Array& probabilities,
                            LogEvidence log_evidence) {
  return {bound, {all_variables(bound.model()), copied(probabilities), log_evidence}};
}

Answer<Explanation> restore_explanation(const BoundModel& bound, nb::handle settings,
                                        double log_probability, LogEvidence log_evidence) {
  return {bound, {to_settings(bound.model(), settings, "settings"), log_probability, log_evidence}};
}

}  // namespace

void bind_answers(nb::module_& module) {
  bind_table<Marginals>(module, "Marginals")
      .def_static("restore", restore_marginals, nb::arg(), nb::arg(), kAny)
      .def("log_evidence", log_evidence_of<Marginals>)
      .def("distribution", distribution_of, kAny)
      .def("state", state_of, kAny, kAny)
      .def("to_dict", distributions_of);
  bind_table<RowMarginals>(module, "RowMarginals")
      .def_static("restore", restore_rows)
      .def("log_evidence", log_evidence_by_row, kKeepsOwner)
      .def("matrix", matrix_of, kKeepsOwner)
      .def("columns", columns_of, kAny);
  bind_table<Joint>(module, "Joint")
      .def_static("restore", restore_joint, nb::arg(), nb::arg(), kAny)
      .def("log_evidence", log_evidence_of<Joint>)
      .def("probability", joint_probability, kAny);
  using Best = Answer<Explanation>;
  bind_answer<Explanation>(module, "Explanation")
      .def_static("restore", restore_explanation, nb::arg(), nb::arg(), nb::arg(), kAny)
      .def("log_evidence", log_evidence_of<Explanation>)
      .def("log_probability", [](const Best& self) { return self.result.log_probability; })
      .def("to_dict", [](const Best& self) { return self.model.to_dict(self.result.settings); });
}

}  // namespace hyperdo::python
