#include "hyperdo/view/counterfactual.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "view/fit_facts.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

std::string kind_of_bounds(const std::optional<Bounds>& bounds) {
  if (!bounds) return "undefined";
  if (bounds->is_point()) return "exact";
  return bounds->is_sharp ? "sharp" : "valid";
}

view::Cells bounds_cells(const BoundsReport& report, std::size_t row) {
  const std::optional<Bounds>& bounds = report.bounds[row];
  view::Cells cells{bounds ? format_probability(bounds->lower) : "",
                    bounds ? format_probability(bounds->upper) : "", kind_of_bounds(bounds)};
  if (!report.intervals) return cells;
  for (const std::size_t end : {2 * row, 2 * row + 1}) {
    cells.push_back(bounds ? format_probability(report.intervals->lower[end]) + " to " +
                                 format_probability(report.intervals->upper[end])
                           : "");
  }
  return cells;
}

/// `labels[i]` starts row i, under `columns`.
view::Grid bounds_grid(std::vector<view::Column> columns, std::vector<view::Cells> labels,
                       const BoundsReport& report) {
  view::Grid grid{std::move(columns), labels.size()};
  grid.columns.insert(grid.columns.end(), {{"lower", true}, {"upper", true}, {"bounds"}});
  if (report.intervals) {
    grid.columns.insert(grid.columns.end(), {{"interval of lower"}, {"interval of upper"}});
  }
  grid.row = [&report, labels = std::move(labels)](std::size_t row) {
    view::Cells cells = labels[row];
    for (std::string& cell : bounds_cells(report, row)) cells.push_back(std::move(cell));
    return cells;
  };
  for (const auto& [kind, meaning] :
       {std::pair("sharp", "the model determines no single value, and allows each in this range"),
        std::pair("valid", "the value lies in this range, which may be wider than need be"),
        std::pair("undefined", "the cases that it is about never occur")}) {
    if (std::ranges::count(report.bounds, std::string(kind), kind_of_bounds) > 0) {
      grid.notes.push_back(fmt::format("{}: {}", kind, meaning));
    }
  }
  Support support{report.gaps};
  if (report.intervals) support.intervals = {report.intervals->level, report.intervals->resamples};
  for (std::string& note : view::support_notes(support, true))
    grid.notes.push_back(std::move(note));
  return grid;
}

view::Grid bounds_grid(const Model& model, const CounterfactualQuestion& question,
                       const BoundsReport& report) {
  std::vector<view::Cells> labels;
  for (const VertexId target : question.targets) {
    for (const std::string& state : model.states(target)) {
      labels.push_back({&state == model.states(target).data() ? model.name(target) : "", state});
    }
  }
  return bounds_grid({{"variable"}, {"state"}}, std::move(labels), report);
}

view::Grid bounds_grid(const Model& model, const CausationQuestion& question,
                       const BoundsReport& report) {
  const auto spelled = [&](const Setting& setting) {
    return view::settings_text(model, {&setting, 1});
  };
  view::Grid grid =
      bounds_grid({{"probability of"}},
                  {{"necessity"}, {"sufficiency"}, {"necessity and sufficiency"}}, report);
  grid.notes.insert(
      grid.notes.begin(),
      fmt::format("Of {} rather than {}, for {}", spelled(question.cause),
                  spelled(absence_of_cause(model, question)), spelled(question.effect)));
  return grid;
}

std::string bounds_json(const BoundsReport& report, std::size_t row) {
  namespace json = view::json;
  const std::optional<Bounds>& bounds = report.bounds[row];
  if (!bounds) return "null";
  std::vector<json::Member> members{
      {"probability", bounds->is_point() ? json::number(bounds->lower) : "null"},
      {"lower", json::number(bounds->lower)},
      {"upper", json::number(bounds->upper)},
      {"sharp", bounds->is_sharp ? "true" : "false"}};
  if (const auto& intervals = report.intervals) {
    const auto around = [&](std::size_t end) {
      return fmt::format("[{}, {}]", json::number(intervals->lower[end]),
                         json::number(intervals->upper[end]));
    };
    members.emplace_back("lower_interval", around(2 * row));
    members.emplace_back("upper_interval", around(2 * row + 1));
  }
  return json::object(members);
}

std::string bounds_document(std::vector<view::json::Member> members, const Model& model,
                            const BoundsReport& report) {
  namespace json = view::json;
  if (const auto& intervals = report.intervals) {
    members.emplace_back("interval",
                         json::object({{"level", json::number(intervals->level)},
                                       {"method", json::string("percentile bootstrap")},
                                       {"resamples", std::to_string(intervals->resamples)}}));
  }
  if (model.fit_record() != nullptr)
    members.emplace_back("data_gaps", view::gaps_json(report.gaps));
  return json::object(members);
}

}  // namespace

std::string to_text(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report, std::size_t max_rows) {
  return view::render_text(bounds_grid(model, question, report), max_rows);
}

std::string to_text(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report, std::size_t max_rows) {
  return view::render_text(bounds_grid(model, question, report), max_rows);
}

std::string to_html(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report, std::size_t max_rows) {
  return view::render_html(bounds_grid(model, question, report), max_rows);
}

std::string to_html(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report, std::size_t max_rows) {
  return view::render_html(bounds_grid(model, question, report), max_rows);
}

std::string to_json(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report) {
  using view::json::Member;
  std::size_t row = 0;
  const auto target = [&](std::size_t i) {
    const std::span<const std::string> states = model.states(question.targets[i]);
    const auto state = [&](std::size_t s) { return Member(states[s], bounds_json(report, row++)); };
    return Member(model.name(question.targets[i]), view::json::object(states.size(), state));
  };
  return bounds_document({{"counterfactual", view::json::object(question.targets.size(), target)}},
                         model, report);
}

std::string to_json(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report) {
  const auto event = [&](Setting setting) { return view::json::settings(model, {&setting, 1}); };
  return bounds_document({{"cause", event(question.cause)},
                          {"versus", event(absence_of_cause(model, question))},
                          {"effect", event(question.effect)},
                          {"necessity", bounds_json(report, 0)},
                          {"sufficiency", bounds_json(report, 1)},
                          {"necessity_and_sufficiency", bounds_json(report, 2)}},
                         model, report);
}

}  // namespace hyperdo
