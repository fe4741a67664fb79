#include "hyperdo/view/measured_answers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "view/answer_parts.hpp"
#include "view/grid.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/support.hpp"
#include "view/words.hpp"

namespace hyperdo {

std::string view::format_measured(double value) { return fmt::format("{:.6g}", value + 0.0); }

std::string view::format_mean(double mean, double variance) {
  const double ratio = std::abs(mean) / std::sqrt(variance);
  if (mean == 0 || ratio < 1e-13) return "0";
  const double digits = variance > 0 ? std::ceil(std::log10(ratio)) + 2 : 12;
  return fmt::format("{:.{}g}", mean, static_cast<int>(std::clamp(digits, 6.0, 12.0)));
}

std::span<const std::string> view::marginal_labels(const Model& model, VertexId variable) {
  static const std::array<std::string, 2> moments{"mean", "variance"};
  return model.is_measurement(variable) ? moments : model.states(variable);
}

namespace {

namespace json = view::json;

/// A row for each target, with a column for each of the first few after those that `first` fills.
template <class First>
view::Grid covariance_grid(const Model& model, std::span<const VertexId> targets,
                           std::span<const double> covariances, std::size_t most,
                           std::vector<view::Column> columns, First first) {
  const std::size_t count = targets.size();
  const std::size_t shown = std::min(count, most);
  for (const VertexId target : targets.first(shown)) columns.push_back({model.name(target), true});
  return {std::move(columns), count, [=](std::size_t i) {
            view::Cells cells = first(i);
            for (std::size_t j = 0; j < shown; ++j) {
              const double scale =
                  std::sqrt(covariances[i * count + i]) * std::sqrt(covariances[j * count + j]);
              const double value = covariances[i * count + j];
              cells.push_back(view::format_measured(std::abs(value) < 1e-13 * scale ? 0 : value));
            }
            return cells;
          }};
}

view::Grid parts_grid(const Model& model, const Mixture& answer, std::size_t most) {
  const std::size_t count = answer.targets.size();
  const std::size_t shown = std::min(count, most);
  std::vector<view::Column> columns;
  for (const Setting& setting : answer.parts[0].settings) {
    columns.push_back({model.name(setting.variable)});
  }
  columns.push_back({"weight", true});
  for (std::size_t i = 0; i < shown; ++i) columns.push_back({model.name(answer.targets[i]), true});
  const auto row = [&, count, shown](std::size_t number) {
    const auto& [settings, weight, means] = answer.parts[number];
    view::Cells cells;
    for (const Setting& setting : settings) cells.push_back(label_of(model, setting));
    cells.push_back(format_probability(weight));
    for (std::size_t i = 0; i < shown; ++i) {
      cells.push_back(view::format_mean(means[i], answer.covariances_within[i * count + i]));
    }
    return cells;
  };
  return {std::move(columns), answer.parts.size(), row};
}

std::string mixture_view(const Model& model, const Mixture& answer, std::size_t max_rows,
                         const Gaps& gaps, std::string (*render)(const view::Grid&, std::size_t)) {
  const std::size_t count = answer.targets.size();
  const std::size_t most = std::min<std::size_t>(max_rows, max_rows < 1000 ? 8 : 1000);
  const auto name = [&](std::size_t i) { return model.name(answer.targets[i]); };
  std::vector<std::string> sections;
  const auto add = [&](std::string title, const view::Grid& grid) {
    sections.push_back(render({.notes = {std::move(title)}}, 0) + "\n" + render(grid, max_rows));
  };
  add(count > most ? fmt::format("Means, and covariances with the first {}:", most)
                   : "Means and covariances:",
      covariance_grid(model, answer.targets, answer.covariances, most,
                      {{"variable"}, {"mean", true}}, [&](std::size_t i) {
                        return view::Cells{
                            name(i),
                            view::format_mean(answer.means[i], answer.covariances[i * count + i])};
                      }));
  if (answer.parts.size() > 1) {
    add(fmt::format("A mixture of {}, with the means:",
                    view::counted(answer.parts.size(), "normal")),
        parts_grid(model, answer, most));
    add("Covariances within each:",
        covariance_grid(model, answer.targets, answer.covariances_within, most, {{"variable"}},
                        [&](std::size_t i) { return view::Cells{name(i)}; }));
  }
  view::Grid last{.notes = view::support_notes({gaps})};
  last.notes.insert(last.notes.begin(), view::evidence_note(model, answer.log_evidence));
  sections.push_back(render(last, max_rows));
  return view::joined(sections, "\n\n");
}

std::string real_array(std::span<const double> numbers) {
  return json::array(numbers.size(), [&](std::size_t i) { return json::number(numbers[i]); });
}

std::string exact_answer_json(const Model& model, std::vector<json::Member> members,
                              const Gaps& gaps) {
  members.emplace_back("method", json::string("exact"));
  if (model.fit_record() != nullptr) members.emplace_back("data_gaps", view::gaps_json(gaps));
  return json::object(members);
}

}  // namespace

std::string to_text(const Model& model, const TargetMeans& answer, std::size_t max_rows,
                    const Gaps& gaps) {
  const auto row = [&](std::size_t i) {
    return view::Cells{model.name(answer.targets[i]), view::format_measured(answer.values[i])};
  };
  return view::render_text(
      {{{"variable"}, {"mean", true}}, answer.targets.size(), row, view::support_notes({gaps})},
      max_rows);
}

std::string to_json(const Model& model, const TargetMeans& answer, const Gaps& gaps) {
  const auto mean = [&](std::size_t i) {
    return json::Member(model.name(answer.targets[i]), json::number(answer.values[i]));
  };
  return exact_answer_json(model, {{"means", json::object(answer.targets.size(), mean)}}, gaps);
}

std::string to_text(const Model& model, const Mixture& answer, std::size_t max_rows,
                    const Gaps& gaps) {
  return mixture_view(model, answer, max_rows, gaps, view::render_text);
}

std::string to_html(const Model& model, const Mixture& answer, std::size_t max_rows,
                    const Gaps& gaps) {
  return mixture_view(model, answer, max_rows, gaps, view::render_html);
}

std::string to_json(const Model& model, const Mixture& answer, const Gaps& gaps) {
  const std::size_t count = answer.targets.size();
  const auto matrix = [&](std::span<const double> numbers) {
    return json::array(
        count, [&](std::size_t i) { return real_array(numbers.subspan(i * count, count)); });
  };
  const auto part = [&](std::size_t i) {
    return json::object({{"states", json::settings(model, answer.parts[i].settings)},
                         {"weight", json::number(answer.parts[i].weight)},
                         {"means", real_array(answer.parts[i].means)}});
  };
  const std::string mixture =
      json::object({{"variables", json::vertices(model.graph().names(), answer.targets)},
                    {"means", real_array(answer.means)},
                    {"covariances", matrix(answer.covariances)},
                    {"parts", json::array(answer.parts.size(), part)},
                    {"covariances_within", matrix(answer.covariances_within)}});
  return exact_answer_json(
      model, {{"mixture", mixture}, {"log_evidence", json::number(answer.log_evidence)}}, gaps);
}

}  // namespace hyperdo
