#include "hyperdo/view/ranking.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/interventions.hpp"
#include "python/queries.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

std::vector<Setting> to_candidates(const Model& model, nb::handle value) {
  if (value.is_none()) return {};
  std::vector<Setting> candidates;
  if (!is_mapping(value)) {
    candidates = every_state(model, to_vertices(model.graph(), value, "candidates"));
  } else {
    candidates = to_named_settings(model, value, "candidates");
  }
  if (candidates.empty()) refuse("candidates", "some variables or states, or None for all", value);
  return candidates;
}

std::size_t to_rank_count(nb::handle value, std::string_view what) {
  const double count = to_number(value, what);
  if (count < 0 || count != std::trunc(count)) refuse(what, "a whole number", value);
  return static_cast<std::size_t>(std::min(count, 1e18));
}

/// A frame's columns: the bytes of doubles, and lists of text or, `for_arrow`, its two buffers.
DictOf<nb::any> ranking_columns(const Ranked<Ranking>& ranked, bool for_arrow) {
  const Model& model = ranked.model;
  const std::vector<CandidateOutcome>& rows = ranked.result.rows;
  DictOf<nb::any> columns;
  const auto add_texts = [&](const char* name, auto text) {
    std::string joined;
    std::vector<std::int64_t> offsets{0};
    for (std::size_t i = 0; for_arrow && i < rows.size(); ++i)
      offsets.push_back(std::ssize(joined += text(rows[i])));
    // Other text may not be valid UTF-8, which `to_python` mends.
    if (for_arrow && std::ranges::all_of(joined, [](unsigned char c) { return c < 0x80; })) {
      columns[name] =
          nb::make_tuple(nb::bytes(offsets.data(), sizeof(std::int64_t) * offsets.size()),
                         nb::bytes(joined.data(), joined.size()));
      return;
    }
    nb::list texts;
    for (const CandidateOutcome& row : rows) texts.append(to_python(text(row)));
    columns[name] = texts;
  };
  const auto add_numbers = [&](const char* name, auto number) {
    std::vector<double> numbers(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) numbers[i] = number(i);
    columns[name] = nb::bytes(numbers.data(), sizeof(double) * numbers.size());
  };
  add_texts(
      "variable", [&](const auto& row) -> auto& { return model.name(row.candidate.variable); });
  add_texts("state", [&](const auto& row) {
    return candidate_label(model, ranked.question, row.candidate);
  });
  if (model.has_measurements()) {
    add_numbers("value", [&](std::size_t i) {
      return candidate_value(model, ranked.question, rows[i].candidate);
    });
  }
  add_numbers("expected",
              [&](std::size_t i) { return rows[i].expected.value_or(Spread::kAbsent); });
  add_numbers("change",
              [&](std::size_t i) { return ranked.result.change(i).value_or(Spread::kAbsent); });
  const auto add_sampled = [&](const char* name, double SampledMean::*field) {
    if (!ranked.result.sampling) return;
    add_numbers(name, [&](std::size_t i) {
      return rows[i].sampled_change ? *rows[i].sampled_change.*field : Spread::kAbsent;
    });
  };
  add_sampled("standard_error", &SampledMean::standard_error);
  add_sampled("effective_size", &SampledMean::effective_size);
  add_sampled("r_hat", &SampledMean::r_hat);
  const RankSupport& support = ranked.support;
  const auto add_spreads = [&](const char* name, double Spread::*field) {
    if (support.spreads.empty()) return;
    add_numbers(name, [&](std::size_t i) { return support.spreads[i].*field; });
  };
  add_spreads("expected_lower", &Spread::expected_lower);
  add_spreads("expected_upper", &Spread::expected_upper);
  add_spreads("change_lower", &Spread::change_lower);
  add_spreads("change_upper", &Spread::change_upper);
  add_spreads("first", &Spread::first);
  if (!support.gap_probabilities.empty()) {
    add_numbers("data_gap", [&](std::size_t i) { return support.gap_probabilities[i]; });
  }
  if (!rows.back().expected) {
    add_texts(
        "reason", [](const auto& row) -> auto& { return row.reason; });
  }
  return columns;
}

class RankRequest {
 public:
  RankRequest(const BoundModel& bound, nb::handle outcome, nb::handle candidates,
              nb::handle shift_by, bool lowest, nb::handle interval, nb::handle given,
              nb::handle intervention, nb::handle likelihood, nb::handle shift, nb::handle policy,
              nb::handle memory_limit)
      : bound_(bound),
        question_{to_outcome(bound.model(), outcome), to_candidates(bound.model(), candidates),
                  std::nullopt, lowest,
                  to_conditions(bound.model(), given, intervention, likelihood, shift, policy)},
        memory_limit_(to_memory_limit(memory_limit)) {
    if (!shift_by.is_none()) question_.shift = to_number(shift_by, "shift_by");
    if (interval.is_none()) {
      level_ = default_rank_level(bound.model());
    } else if (!interval.is(Py_False)) {
      level_ = to_level(interval);
    }
  }

  /// The columns, the baseline, the chart's title and captions, and the notices.
  std::tuple<DictOf<nb::any>, double, std::string, ListOf<nb::str>, ListOf<nb::str>> ranking(
      std::optional<SampleOptions> sampling, bool for_arrow) const {
    const auto ranked = run([&](const Engine& engine, const QueryOptions& options) {
      if (!sampling) return rank(engine, question_, options);
      sampling->query = options;
      return sampled_rank(engine.model(), question_, *sampling);
    });
    const RankChart chart = empty_chart(ranked);
    return {ranking_columns(ranked, for_arrow), ranked.result.baseline, chart.title,
            to_python(chart.captions), to_python(notices(ranked))};
  }

  /// As JSON, text and HTML.
  std::tuple<std::string, std::string, std::string> best(nb::handle size, nb::handle most) const {
    const std::size_t count = to_rank_count(size, "size");
    const std::size_t rankings =
        most.is_none() ? kMostRankings : to_rank_count(most, "max_rankings");
    const auto ranked = run([&](const Engine& engine, const QueryOptions& options) {
      return best_set(engine, question_, count, rankings, options);
    });
    return {to_json(ranked), to_text(ranked), to_html(ranked)};
  }

 private:
  template <class Ask, class Result = std::invoke_result_t<Ask, Engine, QueryOptions>>
  Ranked<Result> run(Ask ask) const {
    const Engine& engine = bound_.engine();
    return without_gil([&](Progress progress) {
      const QueryOptions options{memory_limit_, std::move(progress)};
      Ranked<Result> ranked{engine.model(), question_, ask(engine, options)};
      ranked.support = support_for(engine, question_, ranked.result, level_, options);
      return ranked;
    });
  }

  BoundModel bound_;
  RankQuestion question_;
  double memory_limit_;
  std::optional<double> level_;
};

using PlainBar = std::tuple<std::string, std::string, double, double, double, double, bool>;

std::string ranking_svg(std::string title, std::vector<std::string> captions,
                        const std::vector<PlainBar>& bars, nb::handle top) {
  RankChart chart{std::move(title), std::move(captions)};
  for (const auto& [variable, state, change, lower, upper, first, has_gap] : bars) {
    chart.bars.push_back({variable, state, change, lower, upper, first, has_gap});
  }
  return to_svg(chart, top.is_none() ? kUsualChartBars : to_rank_count(top, "top"));
}

}  // namespace

void bind_ranking(nb::module_& module) {
  using nb::handle;
  nb::class_<RankRequest>(module, "RankRequest")
      .def(nb::init<const BoundModel&, handle, handle, handle, bool, handle, handle, handle, handle,
                    handle, handle, handle>(),
           nb::arg(), kAny, kAny, kAny, nb::arg(), kAny, kAny, kAny, kAny, kAny, kAny, kAny)
      .def("ranking", &RankRequest::ranking, kAny, nb::arg())
      .def("best", &RankRequest::best, kAny, kAny);
  module.def("ranking_svg", ranking_svg, nb::arg(), nb::arg(), nb::arg(), kAny);
  module.def(
      "save_svg", [](const std::string& svg, handle path) { save_svg(svg, to_path(path)); },
      nb::arg(), kAny);
}

}  // namespace hyperdo::python
