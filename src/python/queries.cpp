#include "python/queries.hpp"

#include <fmt/core.h>

#include <nanobind/typing.h>

#include <tuple>
#include <utility>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/infer/measured.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/view/measured_answers.hpp"
#include "hyperdo/view/text.hpp"
#include "python/answers.hpp"
#include "python/bindings.hpp"
#include "python/interventions.hpp"
#include "python/rows.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

nb::bytes bytes_of_reals(std::span<const double> numbers) {
  return nb::bytes(numbers.data(), numbers.size_bytes());
}

/// What Python's Mixture keeps, all of which can be pickled.
DictOf<nb::any> mixture_fields(const BoundModel& bound, const Mixture& mixture, const Gaps& gaps,
                               std::size_t max_rows) {
  const Model& model = bound.model();
  nb::list categories;
  for (const Setting& setting : mixture.parts[0].settings)
    categories.append(bound.name(setting.variable));
  nb::list states;
  nb::list weights;
  std::vector<double> means;
  for (const Mixture::Part& part : mixture.parts) {
    states.append(bound.to_dict(part.settings).values());
    weights.append(part.weight);
    means.insert(means.end(), part.means.begin(), part.means.end());
  }
  DictOf<nb::any> fields;
  fields["targets"] = to_python(model.graph().names(), mixture.targets);
  fields["means"] = bytes_of_reals(mixture.means);
  fields["covariances"] = bytes_of_reals(mixture.covariances);
  fields["covariances_within"] = bytes_of_reals(mixture.covariances_within);
  fields["categories"] = categories;
  fields["states"] = states;
  fields["weights"] = weights;
  fields["part_means"] = bytes_of_reals(means);
  fields["log_evidence"] = mixture.log_evidence;
  fields["text"] = to_python(hyperdo::to_text(model, mixture, max_rows, gaps));
  fields["html"] = to_python(to_html(model, mixture, max_rows, gaps));
  return fields;
}

/// The arguments that every query takes, converted so that it can run without the GIL.
class Request {
 public:
  Request(const BoundModel& bound, nb::handle targets, nb::handle given, nb::handle intervention,
          nb::handle likelihood, nb::handle shift, nb::handle policy, nb::handle memory_limit)
      : bound_(bound),
        targets_(to_vertices(bound.model().graph(), targets, "targets")),
        conditions_(to_conditions(bound.model(), given, intervention, likelihood, shift, policy)),
        memory_limit_(to_memory_limit(memory_limit)) {
    names_targets_ = !targets_.empty();
    if (!names_targets_) targets_ = default_targets(bound.model());
  }

  /// Chooses default targets of the question's kind, and says whether they hold a measurement.
  bool prepare(Question question) {
    if (!names_targets_) targets_ = default_targets(bound_.model(), question);
    return has_mixture(bound_.model(), targets_);
  }

  DictOf<double> means() {
    if (!names_targets_) targets_ = measurements_among(bound_.model(), targets_);
    const std::vector<double> found = run([&](const Engine& engine, const QueryOptions& options) {
      return engine.means(targets_, conditions_, options);
    });
    DictOf<double> dict;
    for (std::size_t i = 0; i < found.size(); ++i) {
      dict[to_python(bound_.model().name(targets_[i]))] = found[i];
    }
    return dict;
  }

  DictOf<nb::any> mixture(std::size_t max_rows) const {
    const auto [found, gaps] = run([&](const Engine& engine, const QueryOptions& options) {
      Mixture mixture = engine.mixture(targets_, conditions_, options);
      return std::pair(std::move(mixture), named_gaps(engine, targets_, conditions_, {}, options));
    });
    warn_of_labels(targets_);
    return mixture_fields(bound_, found, gaps, max_rows);
  }

  Answer<Marginals> marginals() const { return answer(&Engine::marginals); }
  Answer<Joint> joint() const { return answer(&Engine::joint); }
  Answer<Explanation> most_probable() const { return answer(&Engine::most_probable); }

  template <class Result, auto kEstimate>
  std::pair<Answer<Result>, Sampling> sampled(SampleOptions sampling) const {
    Sampled<Result> found = run([&](const Engine& engine, const QueryOptions& options) {
      sampling.query = options;
      return kEstimate(engine.model(), targets_, conditions_, sampling);
    });
    warn_of_labels(targets_);
    return {{bound_, std::move(found.answer)}, std::move(found.sampling)};
  }

  Answer<RowMarginals> marginals_by_row(nb::handle table) {
    EvidenceRows read = to_rows(bound_.model(), table);
    const bool is_fitted = bound_.model().fit_record() != nullptr;
    const EvidenceRows& rows = is_fitted ? rows_.emplace(std::move(read)) : read;
    RowMarginals found = run([&](const Engine& engine, const QueryOptions& options) {
      return engine.marginals_by_row(targets_, rows, conditions_, options);
    });
    warn_of_labels(targets_);
    return {bound_, std::move(found)};
  }

  /// In a batch, of the first `max_rows` rows.
  PlainGaps gaps(std::optional<std::size_t> max_rows) const {
    const Gaps found = run([&](const Engine& engine, const QueryOptions& options) {
      std::optional<EvidenceRows> rows = rows_;
      if (rows && max_rows) rows->row_count = std::min(rows->row_count, *max_rows);
      return named_gaps(engine, targets_, conditions_, rows, options);
    });
    if (!found) return std::nullopt;
    PlainGaps::value_type plain;
    for (const auto& [variables, probability, example, row] : *found) {
      plain.emplace_back(variables, probability, example, row);
    }
    return plain;
  }

  /// `answer` is this request's.
  template <class Result>
  PlainIntervals<Result> intervals(const Answer<Result>& answer, nb::handle value) const {
    const double level = to_level(value);
    AnswerIntervals found = run([&](const Engine& engine, const QueryOptions& options) {
      return answer_intervals(engine, answer.result, conditions_, rows_, level, options);
    });
    return {found.level,
            found.resamples,
            {bound_, std::get<Result>(std::move(found.lower))},
            {bound_, std::get<Result>(std::move(found.upper))}};
  }

  double log_evidence() const {
    const LogEvidence value = run([&](const Engine& engine, const QueryOptions& options) {
      return engine.marginals({}, conditions_, options).log_evidence;
    });
    warn_of_labels({});
    if (value) return *value;
    throw LimitError("the evidence's probability needs more memory; raise memory_limit");
  }

  double log_partition() const {
    return run([&](const Engine& engine, const QueryOptions& options) {
      return engine.log_partition(conditions_, options);
    });
  }

  std::tuple<double, double, double> cost(Question question) const {
    const Cost cost = run([&](const Engine& engine, const QueryOptions& options) {
      return engine.cost(question, targets_, conditions_, options);
    });
    return {cost.bytes, cost.operations, cost.largest_table};
  }

 private:
  template <class Ask>
  std::invoke_result_t<Ask, Engine, QueryOptions> run(Ask ask) const {
    const Engine& engine = bound_.engine();
    return without_gil([&](Progress progress) {
      return ask(engine, QueryOptions{memory_limit_, std::move(progress)});
    });
  }

  template <class Result>
  Answer<Result> answer(Result (Engine::*ask)(std::span<const VertexId>, const Conditions&,
                                              const QueryOptions&) const) const {
    Result found = run([&](const Engine& engine, const QueryOptions& options) {
      return (engine.*ask)(targets_, conditions_, options);
    });
    warn_of_labels(targets_);
    return {bound_, std::move(found)};
  }

  /// The warning points at the caller of Model's method.
  void warn_of_labels(std::span<const VertexId> targets) const {
    const Model& model = bound_.model();
    const auto notice = label_notice(
        model, hidden_in_query(model, targets, conditions_, rows_ ? &*rows_ : nullptr));
    if (notice && PyErr_WarnEx(PyExc_UserWarning, printable(*notice).c_str(), 2) != 0)
      throw nb::python_error();
  }

  BoundModel bound_;
  std::vector<VertexId> targets_;
  Conditions conditions_;
  std::optional<EvidenceRows> rows_;  // Kept for gaps and intervals, if the model was fitted.
  double memory_limit_;
  bool names_targets_ = false;
};

}  // namespace

Conditions to_conditions(const Model& model, nb::handle given, nb::handle intervention,
                         nb::handle likelihood, nb::handle shift, nb::handle policy) {
  Conditions conditions;
  conditions.given = to_settings(model, given, "given");
  conditions.intervention = to_settings(model, intervention, "do");
  for_each_item(likelihood, "likelihood", [&](nb::handle name, nb::handle weights) {
    const VertexId variable = to_variable(model, name);
    const std::string what = fmt::format("the likelihood of '{}'", model.name(variable));
    conditions.likelihoods.push_back({variable, to_weights(model, variable, weights, what)});
  });
  conditions.shifts = to_shifts(model, shift);
  conditions.policy = to_policy(model, policy);
  return conditions;
}

double to_memory_limit(nb::handle value) {
  if (value.is_none()) return default_memory_limit();
  const double bytes = to_number(value, "memory_limit");
  if (!(bytes > 0)) refuse("memory_limit", "a positive number of bytes", value);
  return bytes;
}

double to_level(nb::handle value) {
  return value.is(Py_True) ? AnswerIntervals().level : to_number(value, "interval");
}

void bind_queries(nb::module_& module) {
  nb::enum_<Question>(module, "Question")
      .value("MARGINALS", Question::kMarginals)
      .value("JOINT", Question::kJoint)
      .value("MOST_PROBABLE", Question::kMostProbable);
  using nb::handle;
  nb::class_<Request>(module, "Request")
      .def(nb::init<const BoundModel&, handle, handle, handle, handle, handle, handle, handle>(),
           nb::arg(), kAny, kAny, kAny, kAny, kAny, kAny, kAny)
      .def("prepare", &Request::prepare)
      .def("means", &Request::means)
      .def("mixture", &Request::mixture)
      .def("marginals", &Request::marginals)
      .def("joint", &Request::joint)
      .def("most_probable", &Request::most_probable)
      .def("sampled_marginals", &Request::sampled<Marginals, sampled_marginals>)
      .def("sampled_joint", &Request::sampled<Joint, sampled_joint>)
      .def("marginals_by_row", &Request::marginals_by_row, kAny)
      .def("gaps", &Request::gaps, kAny)
      .def("intervals", &Request::intervals<Marginals>, nb::arg(), kAny)
      .def("intervals", &Request::intervals<Joint>, nb::arg(), kAny)
      .def("intervals", &Request::intervals<Explanation>, nb::arg(), kAny)
      .def("intervals", &Request::intervals<RowMarginals>, nb::arg(), kAny)
      .def("log_evidence", &Request::log_evidence)
      .def("log_partition", &Request::log_partition)
      .def("cost", &Request::cost);
}

}  // namespace hyperdo::python
