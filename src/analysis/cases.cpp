#include "analysis/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "hyperdo/core/error.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {
namespace {

/// About how many numbers or cells are worked on at a time.
constexpr std::size_t kCellsAtATime = 1U << 21U;

[[noreturn]] void fail_as_changed() {
  throw InputError("the data changed while it was read; run this again on a file that is at rest");
}

}  // namespace

std::optional<Setting> cell_of(const Rows& rows, VertexId variable, std::size_t row) {
  if (rows.is_measurement(variable)) {
    const double value = rows.values[variable][row];
    return std::isnan(value) ? std::nullopt : std::optional(Setting{variable, {}, value});
  }
  const Code code = rows.columns[variable][row];
  return code == kMissingCode ? std::nullopt : std::optional(Setting{variable, StateId(code)});
}

Cases::Cases(const Model& model, const DataSource& source, const PredictOptions& options)
    : model_(model), source_(source), selection_{{}, options.weight} {
  for (Variable& variable : variables_of(model)) {
    selection_.columns.push_back(
        {.name = std::move(variable.name),
         .states = std::move(variable.states),
         .is_optional = true,
         .kind = variable.is_measurement ? ColumnKind::kMeasurement : ColumnKind::kCategory,
         .cuts = std::move(variable.cuts)});
  }
  select_interventions(selection_, options.intervened, model.graph().names());
  const std::size_t numbers = 1 + measurements_among(model, all_variables(model)).size();
  const auto keep = [&](const Rows& chunk) {
    row_count_ += chunk.size;
    const std::size_t bytes =
        row_count_ * (sizeof(double) * numbers + sizeof(Code) * chunk.columns.size());
    if (static_cast<double>(bytes) <= options.query.memory_limit / 16) {
      kept_.push_back(chunk);
    } else {
      kept_.clear();
    }
  };
  codings_ = source(selection_, keep, options.query.progress);
  if (row_count_ == 0) throw InputError("the data has no rows; give some to predict or score");
  for (VertexId v; v < model.variable_count(); ++v) {
    if (!codings_[v].is_absent) observed_.push_back(v);
  }
  if (observed_.empty()) {
    throw InputError(
        fmt::format("the data has no column for any of the model's variables; name them as in {}",
                    listed(model.graph().names(), all_variables(model))));
  }
  if (options.intervened) regimes_ = name_regimes(codings_.back(), model.graph().names());
}

void Cases::for_each_chunk(
    const std::function<void(const Rows&, const std::vector<CaseGroup>&)>& visit) const {
  std::size_t states = 1;  // One for the log-likelihood.
  for (VertexId v; v < model_.variable_count(); ++v)
    states += model_.is_measurement(v) ? 2 : model_.state_count(v);
  const std::size_t most_rows = std::max<std::size_t>(256, kCellsAtATime / states);
  std::size_t done = 0;
  const auto take = [&](const Rows& chunk) {
    for (std::size_t start = 0; start < chunk.size; start += most_rows) {
      const Rows rows = final_rows(chunk, start, std::min(most_rows, chunk.size - start));
      visit(rows, groups_in(rows, done));
      done += rows.size;
    }
  };
  if (kept_.empty()) source_(selection_, take, {});
  std::ranges::for_each(kept_, take);
  if (done != row_count_) fail_as_changed();
}

Rows Cases::final_rows(const Rows& chunk, std::size_t start, std::size_t size) const {
  Rows rows{.size = size, .state_counts = chunk.state_counts};
  rows.values.resize(chunk.values.size());
  for (std::size_t column = 0; column < codings_.size(); ++column) {
    if (chunk.is_measurement(column)) {
      const auto values = std::span(chunk.values[column]).subspan(start, size);
      rows.values[column].own().assign(values.begin(), values.end());
      rows.columns.emplace_back();
      continue;
    }
    const auto codes = std::span(chunk.columns[column]).subspan(start, size);
    const auto is_new = [&](Code code) {
      return code != kMissingCode && code >= codings_[column].final_codes.size();
    };
    if (std::ranges::any_of(codes, is_new)) fail_as_changed();
    rows.columns.emplace_back(codes.begin(), codes.end());
    recode(rows, column, codings_[column]);
  }
  if (!chunk.weights.empty()) {
    const auto weights = std::span(chunk.weights).subspan(start, size);
    rows.weights.assign(weights.begin(), weights.end());
  }
  return rows;
}

std::vector<CaseGroup> Cases::groups_in(const Rows& rows, std::size_t rows_before) const {
  std::vector<CaseGroup> groups;
  std::vector<std::tuple<std::size_t, std::size_t, double>> key;
  std::map<decltype(key), std::size_t> positions;
  std::vector<Setting> intervention;
  for (std::size_t row = 0; row < rows.size; ++row) {
    key.clear();
    intervention.clear();
    const Code regime = regimes_.empty() ? kMissingCode : rows.columns.back()[row];
    for (const VertexId v :
         regime == kMissingCode ? std::span<const VertexId>() : regimes_[regime]) {
      const std::optional<Setting> cell = cell_of(rows, v, row);
      if (!cell) {
        throw InputError(fmt::format(
            "row {}: '{}' is intervened on, but its cell is missing; give the state it was set to",
            rows_before + row + 1, model_.name(v)));
      }
      key.emplace_back(v, cell->state, cell->value);
      intervention.push_back(*cell);
    }
    const auto [position, is_new] = positions.try_emplace(key, groups.size());
    if (is_new) groups.push_back({intervention, {}});
    groups[position->second].members.push_back(row);
  }
  return groups;
}

}  // namespace hyperdo
