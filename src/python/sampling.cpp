#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/view/feedback.hpp"
#include "hyperdo/view/samples.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/queries.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

void make_sample_options(SampleOptions* place, nb::handle precision, nb::handle seed,
                         nb::handle max_sweeps) {
  SampleOptions options;
  if (!precision.is_none()) options.precision = to_number(precision, "precision");
  if (!seed.is_none()) options.seed = to_whole(seed, "seed");
  if (!max_sweeps.is_none()) options.most_sweeps = to_whole(max_sweeps, "max_sweeps");
  new (place) SampleOptions(std::move(options));
}

DictOf<ListOf<double>> measures_of(const Sampling& sampling) {
  DictOf<ListOf<double>> measures;
  for (const auto& [name, field] : {std::pair("standard_error", &SampledMean::standard_error),
                                    {"effective_size", &SampledMean::effective_size},
                                    {"r_hat", &SampledMean::r_hat}}) {
    nb::list numbers;
    for (const SampledMean& mean : sampling.means) numbers.append(mean.*field);
    measures[name] = numbers;
  }
  return measures;
}

using SamplingState =
    std::tuple<std::vector<std::array<double, 4>>, std::array<std::size_t, 4>, double>;

SamplingState sampling_state(const Sampling& sampling) {
  const auto [rows, variables, burn_in, spacing, r_hat] = sampling.summary;
  SamplingState state{{}, {rows, variables, burn_in, spacing}, r_hat};
  for (const SampledMean& mean : sampling.means) {
    std::get<0>(state).push_back(std::bit_cast<std::array<double, 4>>(mean));
  }
  return state;
}

void restore_sampling(Sampling* place, const SamplingState& state) {
  const auto& [means, counts, r_hat] = state;
  Sampling sampling{{}, {counts[0], counts[1], counts[2], counts[3], r_hat}};
  for (const auto& mean : means) sampling.means.push_back({mean[0], mean[1], mean[2], mean[3]});
  new (place) Sampling(std::move(sampling));
}

/// given, do, likelihood, shift and policy.
using ConditionKeywords = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

Conditions conditions_in(const Model& model, const ConditionKeywords& keywords) {
  return to_conditions(model, keywords[0], keywords[1], keywords[2], keywords[3], keywords[4]);
}

/// The arguments of `Model.sample`, converted so that it can run without the GIL.
class RowRequest {
 public:
  RowRequest(const BoundModel& bound, nb::handle rows, nb::handle variables,
             const ConditionKeywords& keywords, const SampleOptions& options,
             nb::handle memory_limit)
      : bound_(bound),
        request_{to_vertices(bound.model().graph(), variables, "variables"), to_whole(rows, "rows"),
                 conditions_in(bound.model(), keywords), options} {
    if (request_.targets.empty()) request_.targets = default_targets(bound.model());
    request_.options.query.memory_limit = to_memory_limit(memory_limit);
  }

  std::size_t rows() const { return request_.rows; }
  NameTuple variables() const {
    return to_python(bound_.model().graph().names(), request_.targets);
  }

  void require_room(std::size_t cell_bytes) const {
    const std::size_t measured = measurements_among(bound_.model(), request_.targets).size();
    const std::size_t row_bytes =
        (request_.targets.size() - measured) * cell_bytes + measured * sizeof(double);
    const double bytes = static_cast<double>(request_.rows) * static_cast<double>(row_bytes);
    if (bytes <= std::max(request_.options.query.memory_limit, default_memory_limit())) return;
    throw LimitError(
        fmt::format("a frame of {} rows needs {} of memory; use save_sample, or raise memory_limit",
                    request_.rows, format_bytes(bytes)));
  }

  /// `codes` has a row for each category, and `values` for each measurement. Returns the summary as
  /// JSON.
  template <class Code>
  std::string fill(const nb::ndarray<Code, nb::ndim<2>, nb::c_contig>& codes,
                   const nb::ndarray<double, nb::ndim<2>, nb::c_contig>& values) const {
    const std::vector<VertexId> categories = categories_among(bound_.model(), request_.targets);
    const std::vector<VertexId> measured = measurements_among(bound_.model(), request_.targets);
    std::size_t done = 0;
    const auto take = [&](const SampledRows& some) {
      for (std::size_t i = 0; i < categories.size(); ++i) {
        some.copy_column(categories[i], codes.data() + i * request_.rows + done);
      }
      for (std::size_t i = 0; i < measured.size(); ++i) {
        std::ranges::copy(some.measurement(measured[i]), values.data() + i * request_.rows + done);
      }
      done += some.size;
    };
    return to_json(run([&](const Engine& engine, const SampleRequest& own) {
      return sample(engine.model(), own.targets, own.rows, own.conditions, own.options, take);
    }));
  }

  std::string save(nb::handle file) const {
    const std::filesystem::path path = to_path(file);
    return to_json(run([&](const Engine& engine, const SampleRequest& own) {
      return save_sample(engine.model(), own, path);
    }));
  }

  std::vector<std::string> warnings() const {
    return run([](const Engine& engine, const SampleRequest& own) { return notices(engine, own); });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work, Engine, SampleRequest> run(Work work) const {
    const Engine& engine = bound_.engine();
    return without_gil([&](const Progress& progress) {
      SampleRequest own = request_;
      own.options.query.progress = progress;
      return work(engine, own);
    });
  }

  BoundModel bound_;
  SampleRequest request_;
};

struct BoundFeedback {
  Model model;
  Feedback process;
  std::vector<std::string> warnings = {};
};

BoundFeedback run_feedback(const BoundModel& bound, nb::handle member,
                           const ConditionKeywords& keywords, nb::handle start, nb::handle steps,
                           nb::handle at, nb::handle runs, const SampleOptions& sampling,
                           nb::handle memory_limit) {
  const Engine& engine = bound.engine();
  const Model& model = bound.model();
  const VertexId variable = to_variable(model, member);
  const Conditions conditions = conditions_in(model, keywords);
  FeedbackOptions options{to_settings(model, start, "start"),
                          to_whole(steps, "steps"),
                          {},
                          to_whole(runs, "runs"),
                          sampling};
  if (!at.is_none()) options.at = to_whole(at, "at");
  options.sampling.query.memory_limit = to_memory_limit(memory_limit);
  return without_gil([&](const Progress& progress) {
    options.sampling.query.progress = progress;
    BoundFeedback found{model, feedback(engine, variable, conditions, options)};
    found.warnings = notices(engine, found.process, options.sampling.query);
    return found;
  });
}

}  // namespace

void bind_sampling(nb::module_& module) {
  using nb::arg;
  using nb::handle;
  nb::class_<SampleOptions>(module, "SampleOptions")
      .def("__init__", make_sample_options, kAny, kAny, kAny);
  nb::class_<Sampling>(module, "Sampling")
      .def("measures", measures_of)
      .def_prop_ro("rows", [](const Sampling& self) { return self.summary.rows; })
      .def_prop_ro("gibbs_variables",
                   [](const Sampling& self) { return self.summary.gibbs_variables; })
      .def("__getstate__", sampling_state)
      .def("__setstate__", restore_sampling);
  nb::class_<RowRequest>(module, "RowRequest")
      .def(nb::init<const BoundModel&, handle, handle, const ConditionKeywords&,
                    const SampleOptions&, handle>(),
           arg(), kAny, kAny, arg(), arg(), kAny)
      .def("rows", &RowRequest::rows)
      .def("variables", &RowRequest::variables)
      .def("require_room", &RowRequest::require_room)
      .def("fill", &RowRequest::fill<std::int8_t>, arg().noconvert(), arg().noconvert())
      .def("fill", &RowRequest::fill<std::int32_t>, arg().noconvert(), arg().noconvert())
      .def("save", &RowRequest::save, kAny)
      .def("warnings", &RowRequest::warnings);
  using Self = BoundFeedback;
  nb::class_<Self>(module, "Feedback")
      .def("text",
           [](const Self& self, std::size_t rows) {
             return hyperdo::to_text(self.model, self.process, rows);
           })
      .def("json", [](const Self& self) { return to_json(self.model, self.process); })
      .def("warnings", [](const Self& self) { return self.warnings; })
      .def("svg", [](const Self& self) { return to_svg(self.model, self.process); });
  module.def("feedback", run_feedback, arg(), kAny, arg(), kAny, kAny, kAny, kAny, arg(), kAny);
}

}  // namespace hyperdo::python
