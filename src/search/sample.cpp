#include "search/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "data/row_parts.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/data/compact.hpp"
#include "learn/regimes.hpp"
#include "learn/resampling.hpp"
#include "search/copies.hpp"
#include "search/measurements.hpp"

namespace hyperdo::search {
namespace {

constexpr std::string_view kIgnoreRemedy =
    "To learn without it, list it under 'ignore', or under 'weight' if it holds counts";

/// The reader's remedies speak of a structure, and there is none yet.
Dataset read_variables(const DataSource& source, const Selection& selection,
                       const Progress& progress) {
  try {
    return read_rows_or_counts(source, selection, progress);
  } catch (const InputError& error) {
    std::string message = error.what();
    constexpr std::string_view kPlace = "in the structure";
    const std::size_t at = message.rfind(kPlace);
    if (at == std::string::npos) throw;
    message.replace(at, kPlace.size(), "under 'require'");
    throw InputError(fmt::format("{}. {}", message, kIgnoreRemedy));
  }
}

/// Such rows, like blank lines, say nothing, but would count towards the size of the sample.
void drop_empty_rows(Rows& rows, std::size_t variables) {
  const bool is_weighted = !rows.weights.empty();
  if (!is_weighted && !has_missing_cells(rows, 0)) return;
  std::vector<double> weights(rows.size);
  for (std::size_t row = 0; row < rows.size; ++row) {
    for (std::size_t v = 0; v < variables && weights[row] == 0; ++v) {
      if (!lacks_cell(rows, v, row)) weights[row] = rows.weight(row);
    }
  }
  rows = rows_where(rows, weights);
  if (!is_weighted) rows.weights.clear();
}

/// The reader trusts a frame's categories, and cannot know that a column holds the weights.
void require_variable(const std::string& name, std::span<const std::string> states, double rows,
                      const LearnOptions& options) {
  if (static_cast<double>(states.size()) > 10 + rows / 3) {
    throw InputError(fmt::format("column '{}': it has {} categories, so it looks like ids. {}",
                                 name, states.size(), kIgnoreRemedy));
  }
  if (options.weight || !options.columns.empty()) return;
  const std::string lower = lower_case(name);
  const auto is_number = [](const std::string& state) { return number_in(state).has_value(); };
  if ((lower == "count" || lower == "counts" || lower == "freq" || lower == "frequency") &&
      std::ranges::all_of(states, is_number)) {
    throw InputError(fmt::format(
        "the column '{}' may hold each row's count. If so, name it under 'weight'; if it is a "
        "variable, list the variables under 'columns'",
        name));
  }
}

bool is_constant(const std::vector<Code>& codes, const std::string& name) {
  const auto seen = std::ranges::find_if(codes, [](Code code) { return code != kMissingCode; });
  if (seen == codes.end()) {
    throw InputError(
        fmt::format("every cell of the column '{}' is missing; list it under 'ignore'", name));
  }
  return std::all_of(seen, codes.end(),
                     [&](Code code) { return code == *seen || code == kMissingCode; });
}

void isolate_constants(const Rows& rows, Problem& problem, std::vector<std::string>& notes) {
  std::vector<VertexId> constants;
  for (VertexId v; v < problem.names.size(); ++v) {
    if (rows.is_measurement(v) || !is_constant(rows.columns[v], problem.names[v])) continue;
    constants.push_back(v);
    for (VertexId other; other < problem.names.size(); ++other) {
      if (problem.knowledge.requires_adjacency(v, other)) continue;
      problem.knowledge.forbid(v, other);
      problem.knowledge.forbid(other, v);
    }
  }
  if (constants.empty()) return;
  notes.push_back(fmt::format("Constant, so the data say nothing of their edges: {}",
                              listed(problem.names, constants)));
}

void note_copies(std::span<const Edge> copies, const Names& names,
                 std::vector<std::string>& notes) {
  if (copies.empty()) return;
  std::vector<std::string> pairs;
  for (const auto [first, copy] : copies) {
    pairs.push_back(fmt::format("{} copies {}", names[copy], names[first]));
  }
  notes.push_back(fmt::format(
      "The data cannot tell a column from its copy, so the first by name has all the edges: {}",
      listed(pairs)));
}

auto finder_in_resamples(std::shared_ptr<const Rows> rows, const Regimes& regimes) {
  if (rows->values.empty()) rows = std::make_shared<const Rows>(count(*rows));
  return [rows, resampler = Resampler(*rows, regimes)](std::size_t i, const Problem& asked,
                                                       const LearnOptions& how) {
    Random random(how.seed, Purpose::kResample, i);
    return find_in_rows(rows_where(*rows, resampler.weights(random)), asked, how);
  };
}

}  // namespace

Sample read_sample(const DataSource& source, Problem& problem,
                   const std::vector<std::vector<std::string>>& states,
                   const LearnOptions& options) {
  const Names& names = problem.names;
  Selection selection{.columns = {}, .weight = options.weight};
  const ColumnKind kind =
      options.family == Family::kGaussian ? ColumnKind::kEither : ColumnKind::kCategory;
  for (VertexId v; v < names.size(); ++v)
    selection.columns.push_back({.name = names[v], .states = states[v], .kind = kind});
  select_interventions(selection, options.intervened, names);
  Dataset table = read_variables(source, selection, options.progress);
  if (options.intervened) problem.regimes = take_regimes(table, names);
  drop_empty_rows(table.rows, names.size());

  Sample sample{total_weight(table.rows)};
  if (!(sample.rows >= 2) || std::isinf(sample.rows)) {
    throw InputError(fmt::format(
        "the table counts as {:g} rows; give at least 2, and scale any weights to the size of the "
        "sample",
        sample.rows));
  }
  const bool is_measured = !table.rows.values.empty();
  if (is_measured) put_categories_first(table.rows, problem, options, sample.notes);
  isolate_constants(table.rows, problem, sample.notes);
  for (VertexId v; v < names.size(); ++v) {
    if (states[v].empty()) require_variable(names[v], table.states[v], sample.rows, options);
    sample.states.push_back(table.cuts[v].empty() ? states[v] : table.states[v]);
    sample.cuts.push_back(table.cuts[v]);
  }
  // A structure to refine may give a copy edges that its original cannot take over.
  if (!problem.refine)
    problem.copies = attach_copies(table.rows, problem.regimes, problem.knowledge);
  note_copies(problem.copies, names, sample.notes);
  if (has_missing_cells(table.rows)) {
    sample.notes.emplace_back(
        "Some cells are missing. Their rows still count, which assumes that the gaps are random");
  }

  const auto rows = std::make_shared<const Rows>(std::move(table.rows));
  if (options.bootstrap > 0) sample.find_in_resample = finder_in_resamples(rows, problem.regimes);
  sample.find = [rows, is_measured](const Problem& asked, const LearnOptions& how) {
    return (is_measured ? find_in_measurements : find_in_rows)(*rows, asked, how);
  };
  return sample;
}

}  // namespace hyperdo::search
