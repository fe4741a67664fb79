#include "hyperdo/view/predictions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "hyperdo/infer/hidden.hpp"
#include "view/csv_text.hpp"
#include "view/json.hpp"
#include "view/json_names.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

/// For each column of states, `spell` of each.
template <class Spell>
std::vector<std::vector<std::string>> spelled_states(const Model& model, const Predictions& chunk,
                                                     Spell spell) {
  std::vector<std::vector<std::string>> spelled(chunk.columns.size());
  for (std::size_t i = 0; i < spelled.size(); ++i) {
    if (const auto variable = chunk.columns[i].variable) {
      for (const std::string& state : model.states(*variable)) spelled[i].push_back(spell(state));
    }
  }
  return spelled;
}

std::string csv_lines(const Model& model, const Predictions& chunk) {
  const auto states = spelled_states(model, chunk, view::csv_text);
  std::string lines;
  std::array<char, 32> digits{};
  for (std::size_t row = 0; row < chunk.size; ++row) {
    for (std::size_t i = 0; i < chunk.columns.size(); ++i) {
      const PredictedColumn& column = chunk.columns[i];
      if (column.variable) {
        if (column.states[row] != kMissingCode) lines += states[i][column.states[row]];
      } else if (!std::isnan(column.numbers[row])) {
        char* const end = digits.data() + digits.size();
        const double number = column.numbers[row];
        const auto written = column.has_cells ? std::to_chars(digits.data(), end, number)
                                              : std::to_chars(digits.data(), end, number,
                                                              std::chars_format::general, 10);
        lines.append(digits.data(), written.ptr);
      }
      lines += ',';
    }
    lines.back() = '\n';
  }
  lines.pop_back();
  return lines;
}

std::string json_lines(const Model& model, const Predictions& chunk) {
  const auto states = spelled_states(model, chunk, view::json::string);
  std::string lines;
  for (std::size_t row = 0; row < chunk.size; ++row) {
    if (row > 0) lines += ",\n";
    lines += view::json::object(chunk.columns.size(), [&](std::size_t i) -> view::json::Member {
      const PredictedColumn& column = chunk.columns[i];
      if (!column.variable) return {column.name, view::json::number(column.numbers[row])};
      const Code state = column.states[row];
      return {column.name, state == kMissingCode ? "null" : states[i][state]};
    });
  }
  return lines;
}

}  // namespace

PredictionSummary predict_as_csv(const Engine& engine, const DataSource& data,
                                 const PredictOptions& options, const LineSink& write) {
  std::vector<std::string> header;
  return predict(engine, data, options, [&](const Predictions& chunk) {
    if (header.empty()) {
      for (const PredictedColumn& column : chunk.columns)
        header.push_back(view::csv_text(column.name));
      write(view::joined(header, ","));
    }
    write(csv_lines(engine.model(), chunk));
  });
}

PredictionSummary predict_as_json(const Engine& engine, const DataSource& data,
                                  const PredictOptions& options, const LineSink& write) {
  std::string held;  // Whether it ends in a comma is known only when more comes.
  PredictionSummary summary = predict(engine, data, options, [&](const Predictions& chunk) {
    write(held.empty() ? R"({"predictions": [)" : held + ',');
    held = json_lines(engine.model(), chunk);
  });
  write(held + "\n], " + to_json(engine.model(), summary).substr(1));
  return summary;
}

PredictionSummary save_predictions(const Engine& engine, const DataSource& data,
                                   const PredictOptions& options,
                                   const std::filesystem::path& path) {
  PredictionSummary summary;
  view::save_lines(
      path, [&](const LineSink& write) { summary = predict_as_csv(engine, data, options, write); },
      options.query.progress);
  return summary;
}

std::vector<std::string> notices(const Model& model, const PredictionSummary& summary) {
  std::vector<std::string> found;
  if (!summary.unobserved.empty()) {
    found.push_back("taken as unobserved, since the data has no such column: " +
                    listed(model.graph().names(), summary.unobserved));
  }
  std::vector<VertexId> used = all_variables(model);
  std::erase_if(used,
                [&](VertexId v) { return std::ranges::binary_search(summary.unobserved, v); });
  if (const auto notice = label_notice(model, hidden_in_query(model, used, {})))
    found.push_back(*notice);
  if (summary.impossible.count > 0) {
    found.push_back(fmt::format(
        "the model gives probability zero to {}, starting at row {}; the log-likelihood there is "
        "-inf, and nothing is inferred from cells that contradict each other",
        view::counted(summary.impossible.count, "row"), summary.impossible.first));
  }
  if (summary.unsupported.count > 0) {
    found.push_back(fmt::format(
        "no data support part of the answers for {}, starting at row {}: the fit never saw some "
        "variable's parents in those states, so it rests on the prior or on extrapolation",
        view::counted(summary.unsupported.count, "row"), summary.unsupported.first));
  }
  if (summary.undetermined.count > 0) {
    found.push_back(fmt::format(
        "some answers are missing for {}, starting at row {}: the fit never saw some measurement "
        "with its parents in those states",
        view::counted(summary.undetermined.count, "row"), summary.undetermined.first));
  }
  return found;
}

std::string to_text(const PredictionSummary& summary) {
  return fmt::format("{}, total log-likelihood {}", view::counted(summary.rows, "row"),
                     std::isnan(summary.log_likelihood)
                         ? "undetermined"
                         : fmt::format("{:.4f}", summary.log_likelihood));
}

std::string to_json(const Model& model, const PredictionSummary& summary) {
  namespace json = view::json;
  return json::object(
      {{"rows", std::to_string(summary.rows)},
       {"log_likelihood", json::number(summary.log_likelihood)},
       {"impossible_rows", std::to_string(summary.impossible.count)},
       {"unsupported_rows", std::to_string(summary.unsupported.count + summary.undetermined.count)},
       {"unobserved", json::vertices(model.graph().names(), summary.unobserved)}});
}

}  // namespace hyperdo
