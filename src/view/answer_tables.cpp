#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <type_traits>
#include <utility>

#include "hyperdo/infer/measured.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/identified.hpp"
#include "hyperdo/view/answers.hpp"
#include "view/answer_parts.hpp"
#include "view/grid.hpp"
#include "view/sampling.hpp"
#include "view/support.hpp"

namespace hyperdo {
namespace {

using view::Cells;
using view::evidence_note;
using view::Grid;

/// Rounding can leave the log of one a hair below zero, which is not worth a minus sign.
std::string format_log(double value) {
  const std::string text = fmt::format("{:.6f}", value);
  return text == "-0.000000" ? text.substr(1) : text;
}

std::string probability_note(std::string_view of, double log_probability) {
  return fmt::format("Probability of {}: {} (natural log {})", of,
                     format_log_probability(log_probability), format_log(log_probability));
}

/// An entry of marginals that are laid end to end: its target, and its place among that one's.
template <class Answer>
std::pair<VertexId, std::size_t> place_of_entry(const Answer& answer, std::size_t entry) {
  const std::size_t offset = entry % answer.starts.back();
  const auto position = std::ranges::upper_bound(answer.starts, offset) - answer.starts.begin() - 1;
  return {answer.targets[position], offset - answer.starts[position]};
}

template <class Answer>
std::string entry_text(const Model& model, const Answer& answer, std::size_t entry) {
  const double number = answer.probabilities[entry];
  if constexpr (!std::is_same_v<Answer, Joint>) {
    if (const auto [target, place] = place_of_entry(answer, entry); model.is_measurement(target)) {
      return place == 0 ? view::format_mean(number, answer.probabilities[entry + 1])
                        : view::format_measured(number);
    }
  }
  return format_probability(number);
}

/// The variable, state and probability of one entry. A variable is named beside its first only.
template <class Answer>
Cells marginal_cells(const Model& model, const Answer& answer, std::size_t entry) {
  const auto [target, place] = place_of_entry(answer, entry);
  return {place == 0 ? model.name(target) : "", view::marginal_labels(model, target)[place],
          entry_text(model, answer, entry)};
}

std::vector<view::Column> marginal_columns(const Model& model, std::span<const VertexId> targets) {
  if (has_mixture(model, targets)) return {{"variable"}, {"quantity"}, {"value", true}};
  return {{"variable"}, {"state"}, {"probability", true}};
}

Grid grid_of(const Model& model, const Marginals& answer) {
  if (answer.targets.empty()) return {.notes = {evidence_note(model, answer.log_evidence)}};
  return {marginal_columns(model, answer.targets),
          answer.probabilities.size(),
          [&](std::size_t entry) { return marginal_cells(model, answer, entry); },
          {evidence_note(model, answer.log_evidence)}};
}

/// One row for each measurement, in place of a row for each of its numbers.
Grid moments_grid(const Model& model, const Marginals& answer) {
  std::vector<std::size_t> entries;
  for (std::size_t i = 0; i < answer.targets.size(); ++i) {
    const std::size_t rows = std::max<std::size_t>(1, model.state_count(answer.targets[i]));
    for (std::size_t k = 0; k < rows; ++k) entries.push_back(answer.starts[i] + k);
  }
  std::vector<view::Column> columns{{"variable"}};
  if (!categories_among(model, answer.targets).empty()) {
    columns.insert(columns.end(), {{"state"}, {"probability", true}});
  }
  columns.insert(columns.end(), {{"mean", true}, {"sd", true}, {"variance", true}});
  const auto row = [&, entries, width = columns.size()](std::size_t number) {
    const std::size_t entry = entries[number];
    Cells cells = marginal_cells(model, answer, entry);
    if (model.is_measurement(place_of_entry(answer, entry).first)) {
      const double variance = answer.probabilities[entry + 1];
      const Cells moments{cells[2], view::format_measured(std::sqrt(variance)),
                          view::format_measured(variance)};
      cells.resize(1);
      cells.resize(width - moments.size());
      cells.insert(cells.end(), moments.begin(), moments.end());
    }
    cells.resize(width);
    return cells;
  };
  return {columns, entries.size(), row, {evidence_note(model, answer.log_evidence)}};
}

Grid grid_of(const Model& model, const Joint& answer) {
  std::vector<view::Column> columns;
  columns.reserve(answer.targets.size() + 1);
  for (const VertexId target : answer.targets) columns.push_back({model.name(target)});
  columns.push_back({"probability", true});
  const auto row = [&](std::size_t entry) {
    Cells cells(answer.targets.size() + 1);
    cells.back() = format_probability(answer.probabilities[entry]);
    for (std::size_t i = answer.targets.size(); i-- > 0;) {
      const auto states = model.states(answer.targets[i]);
      cells[i] = states[entry % states.size()];
      entry /= states.size();
    }
    return cells;
  };
  return {columns, answer.probabilities.size(), row, {evidence_note(model, answer.log_evidence)}};
}

Grid grid_of(const Model& model, const Explanation& answer) {
  const auto row = [&](std::size_t position) {
    const auto [variable, state, value] = answer.settings[position];
    return Cells{model.name(variable), model.states(variable)[state]};
  };
  return {{{"variable"}, {"state"}},
          answer.settings.size(),
          row,
          {probability_note("these states, given the evidence", answer.log_probability),
           evidence_note(model, answer.log_evidence)}};
}

Grid grid_of(const Model& model, const RowMarginals& answer) {
  const auto evidence_cells = [&](std::size_t row) {
    return Cells{std::to_string(row + 1), format_log_probability(answer.log_evidence[row]),
                 format_log(answer.log_evidence[row])};
  };
  Grid grid{{{"row", true}, {"p(evidence)", true}, {"natural log", true}},
            answer.log_evidence.size(),
            evidence_cells};
  if (answer.targets.empty()) return grid;

  for (const view::Column& column : marginal_columns(model, answer.targets))
    grid.columns.push_back(column);
  grid.row_count = answer.probabilities.size();
  grid.row = [&, evidence_cells](std::size_t entry) {
    const std::size_t length = answer.starts.back();
    Cells cells = entry % length == 0 ? evidence_cells(entry / length) : Cells(3);
    const Cells marginal = marginal_cells(model, answer, entry);
    cells.insert(cells.end(), marginal.begin(), marginal.end());
    return cells;
  };
  return grid;
}

Grid grid_of(LogPartition answer) {
  return {.notes = {fmt::format("Log partition function: {} (natural log), {} (base 10)",
                                format_log(answer.value),
                                format_log(answer.value / std::numbers::ln10))}};
}

/// The answers must outlive the grid, which has a row for each entry that `text` shows.
template <class Answer, class Text>
void add_end_columns(Grid& grid, const Answer& lower, const Answer& upper, Text text) {
  if (grid.columns.empty()) return;
  grid.columns.insert(grid.columns.end(), {{"lower", true}, {"upper", true}});
  grid.row = [&lower, &upper, text, row = std::move(grid.row)](std::size_t entry) {
    Cells cells = row(entry);
    cells.insert(cells.end(), {text(lower, entry), text(upper, entry)});
    return cells;
  };
}

template <class Answer>
void add_entry_ends(Grid& grid, const Model& model, const Answer& lower, const Answer& upper) {
  add_end_columns(grid, lower, upper, [&model](const Answer& end, std::size_t entry) {
    return entry_text(model, end, entry);
  });
}

std::string interval_note(double lower, double upper) {
  return fmt::format("Its interval: {} to {}", format_log_probability(lower),
                     format_log_probability(upper));
}

/// For a grid whose last note is the evidence's probability.
template <class Answer>
void add_ends(Grid& grid, const Model& model, const Answer& lower, const Answer& upper) {
  if constexpr (std::is_same_v<Answer, Explanation>) {
    grid.notes.insert(grid.notes.end() - 1,
                      interval_note(lower.log_probability, upper.log_probability));
  } else {
    add_entry_ends(grid, model, lower, upper);
  }
  const double least = lower.log_evidence.value_or(0);
  if (upper.log_evidence && format_log(least) != format_log(0)) {
    grid.notes.push_back(interval_note(least, *upper.log_evidence));
  }
}

void add_ends(Grid& grid, const Model& model, const RowMarginals& lower,
              const RowMarginals& upper) {
  if (lower.targets.empty()) {
    add_end_columns(grid, lower, upper, [](const RowMarginals& end, std::size_t row) {
      return format_log_probability(end.log_evidence[row]);
    });
  } else {
    add_entry_ends(grid, model, lower, upper);
  }
}

template <class Answer>
Grid supported(const Model& model, const Answer& answer, const Support& support) {
  Grid grid = grid_of(model, answer);
  if constexpr (std::is_same_v<Answer, Marginals>) {
    if (!support.sampling && !support.intervals && has_mixture(model, answer.targets)) {
      grid = moments_grid(model, answer);
    }
  }
  if (const auto& sampling = support.sampling) {
    view::add_sampling_columns(grid.columns);
    grid.row = [&sampling, row = std::move(grid.row)](std::size_t entry) {
      Cells cells = row(entry);
      view::add_sampling_cells(cells, sampling->means.at(entry));
      return cells;
    };
    grid.notes = {view::sampling_note(sampling->summary)};
  }
  if (const auto& ends = support.intervals) {
    add_ends(grid, model, std::get<Answer>(ends->lower), std::get<Answer>(ends->upper));
  }
  for (std::string& note : view::support_notes(support, true))
    grid.notes.push_back(std::move(note));
  return grid;
}

}  // namespace

std::string view::evidence_note(const Model& model, const LogEvidence& log_evidence) {
  if (model.has_measurements() && log_evidence.value_or(0) != 0) {
    return fmt::format("Probability or density of the evidence: {} (natural log {})",
                       format_log_probability(*log_evidence), format_log(*log_evidence));
  }
  if (log_evidence) return probability_note("the evidence", *log_evidence);
  if (has_open_effects(model)) {
    return "Probability of the evidence: not identified, or past the memory limit";
  }
  return "Probability of the evidence: not computed, since it needs more than the memory limit";
}

std::string to_text(const Model& model, const Marginals& answer, std::size_t max_rows,
                    const Support& support) {
  return render_text(supported(model, answer, support), max_rows);
}
std::string to_text(const Model& model, const Joint& answer, std::size_t max_rows,
                    const Support& support) {
  return render_text(supported(model, answer, support), max_rows);
}
std::string to_text(const Model& model, const Explanation& answer, std::size_t max_rows,
                    const Support& support) {
  return render_text(supported(model, answer, support), max_rows);
}
std::string to_text(const Model& model, const RowMarginals& answer, std::size_t max_rows,
                    const Support& support) {
  return render_text(supported(model, answer, support), max_rows);
}
std::string to_text(LogPartition answer) { return render_text(grid_of(answer), kAllRows); }

std::string to_html(const Model& model, const Marginals& answer, std::size_t max_rows,
                    const Support& support) {
  return render_html(supported(model, answer, support), max_rows);
}
std::string to_html(const Model& model, const Joint& answer, std::size_t max_rows,
                    const Support& support) {
  return render_html(supported(model, answer, support), max_rows);
}
std::string to_html(const Model& model, const Explanation& answer, std::size_t max_rows,
                    const Support& support) {
  return render_html(supported(model, answer, support), max_rows);
}
std::string to_html(const Model& model, const RowMarginals& answer, std::size_t max_rows,
                    const Support& support) {
  return render_html(supported(model, answer, support), max_rows);
}
std::string to_html(LogPartition answer) { return render_html(grid_of(answer), kAllRows); }

}  // namespace hyperdo
