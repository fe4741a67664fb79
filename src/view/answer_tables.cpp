#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <span>
#include <type_traits>

#include "hyperdo/model/identified.hpp"
#include "hyperdo/view/answers.hpp"
#include "view/grid.hpp"
#include "view/sampling.hpp"
#include "view/support.hpp"

namespace hyperdo {
namespace {

using view::Cells;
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

std::string evidence_note(const Model& model, const LogEvidence& log_evidence) {
  if (log_evidence) return probability_note("the evidence", *log_evidence);
  if (has_open_effects(model)) {
    return "Probability of the evidence: not identified, or past the memory limit";
  }
  return "Probability of the evidence: not computed, since it needs more than the memory limit";
}

/// The variable, state and probability of one entry of marginals that are laid end to end. A
/// variable is named beside its first state only.
template <class Answer>
Cells marginal_cells(const Model& model, const Answer& answer, std::size_t entry) {
  const std::size_t offset = entry % answer.starts.back();
  const auto position = std::ranges::upper_bound(answer.starts, offset) - answer.starts.begin() - 1;
  const VertexId target = answer.targets[position];
  const std::size_t state = offset - answer.starts[position];
  return {state == 0 ? model.name(target) : "", model.states(target)[state],
          format_probability(answer.probabilities[entry])};
}

Grid grid_of(const Model& model, const Marginals& answer) {
  if (answer.targets.empty()) return {.notes = {evidence_note(model, answer.log_evidence)}};
  return {{{"variable"}, {"state"}, {"probability", true}},
          answer.probabilities.size(),
          [&](std::size_t entry) { return marginal_cells(model, answer, entry); },
          {evidence_note(model, answer.log_evidence)}};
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

  grid.columns.insert(grid.columns.end(), {{"variable"}, {"state"}, {"probability", true}});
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

/// The arguments must outlive the grid, which has a row for each of their numbers.
void add_end_columns(Grid& grid, std::span<const double> lower, std::span<const double> upper,
                     std::string (*format)(double)) {
  if (grid.columns.empty()) return;
  grid.columns.insert(grid.columns.end(), {{"lower", true}, {"upper", true}});
  grid.row = [=, row = std::move(grid.row)](std::size_t entry) {
    Cells cells = row(entry);
    cells.insert(cells.end(), {format(lower[entry]), format(upper[entry])});
    return cells;
  };
}

std::string interval_note(double lower, double upper) {
  return fmt::format("Its interval: {} to {}", format_log_probability(lower),
                     format_log_probability(upper));
}

/// For a grid whose last note is the evidence's probability.
template <class Answer>
void add_ends(Grid& grid, const Answer& lower, const Answer& upper) {
  if constexpr (std::is_same_v<Answer, Explanation>) {
    grid.notes.insert(grid.notes.end() - 1,
                      interval_note(lower.log_probability, upper.log_probability));
  } else {
    add_end_columns(grid, lower.probabilities, upper.probabilities, format_probability);
  }
  const double least = lower.log_evidence.value_or(0);
  if (upper.log_evidence && format_log(least) != format_log(0)) {
    grid.notes.push_back(interval_note(least, *upper.log_evidence));
  }
}

void add_ends(Grid& grid, const RowMarginals& lower, const RowMarginals& upper) {
  if (lower.targets.empty()) {
    add_end_columns(grid, lower.log_evidence, upper.log_evidence, format_log_probability);
  } else {
    add_end_columns(grid, lower.probabilities, upper.probabilities, format_probability);
  }
}

template <class Answer>
Grid supported(const Model& model, const Answer& answer, const Support& support) {
  Grid grid = grid_of(model, answer);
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
    add_ends(grid, std::get<Answer>(ends->lower), std::get<Answer>(ends->upper));
  }
  for (std::string& note : view::support_notes(support, true))
    grid.notes.push_back(std::move(note));
  return grid;
}

}  // namespace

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
