#include "hyperdo/data/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "data/column_reader.hpp"
#include "data/columns.hpp"
#include "data/whole_table.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/data/compact.hpp"
#include "hyperdo/data/frame.hpp"

namespace hyperdo {
namespace {

Dataset dataset_of(Rows rows, const Selection& selection, std::vector<Coding> codings) {
  Dataset dataset{{}, {}, std::move(rows)};
  for (std::size_t i = 0; i < codings.size(); ++i) {
    recode(dataset.rows, i, codings[i]);
    dataset.names.push_back(selection.columns[i].name);
    dataset.states.push_back(std::move(codings[i].states));
    dataset.cuts.push_back(std::move(codings[i].cuts));
  }
  return dataset;
}

/// A dataset's columns as those of a frame.
class DatasetColumns {
 public:
  explicit DatasetColumns(const Dataset& dataset) : dataset_(dataset) {}

  FrameColumn column(std::size_t i, bool as_numbers) {
    const Rows& rows = dataset_.rows;
    if (!rows.is_measurement(i)) {
      return {dataset_.states[i], std::span<const Code>(rows.columns[i]), true};
    }
    if (as_numbers) return {.labels = {}, .positions = {}, .values = rows.values[i]};
    std::vector<std::string> labels;
    std::map<double, std::int64_t> known;
    std::vector<std::int64_t>& positions = positions_.emplace_back(rows.size, -1);
    for (std::size_t row = 0; row < rows.size; ++row) {
      const double value = rows.values[i][row];
      if (std::isnan(value)) continue;
      const auto [label, is_new] = known.try_emplace(value, labels.size());
      if (is_new) labels.push_back(fmt::format("{}", value));
      positions[row] = label->second;
    }
    return {std::move(labels), std::span<const std::int64_t>(positions)};
  }

 private:
  const Dataset& dataset_;
  std::list<std::vector<std::int64_t>> positions_;
};

void append_values(Rows& rows, const Rows& chunk) {
  if (chunk.values.empty()) return;
  rows.values.resize(chunk.values.size());
  const auto append = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (!chunk.is_measurement(i)) continue;
      std::vector<double>& values = rows.values[i].own();
      if (values.capacity() < rows.size) {
        values.reserve(std::max({rows.size, chunk.table_size, 2 * values.capacity()}));
      }
      values.insert(values.end(), chunk.values[i].begin(), chunk.values[i].end());
    }
  };
  // Most of the time goes on first touching the memory, which threads share well.
  const std::size_t width = rows.values.size();
  chunk.size* width < 50'000 ? append(0, width) : parallel_for(width, append);
}

/// Keeps the rows as they are until there are `counted_from` of them.
Dataset read_table(const DataSource& source, const Selection& selection, std::size_t counted_from,
                   const Progress& progress) {
  std::vector<std::size_t> columns(selection.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  Rows rows{0, std::vector<std::vector<Code>>(columns.size()),
            std::vector<std::size_t>(columns.size())};
  std::optional<Counter> counter;
  const WholeTable keep{&rows};
  const auto take = [&](const Rows& chunk) {
    if (counted_from == 0 && !counter && chunk.values.empty()) counter.emplace(columns);
    if (counter) return counter->add(chunk);
    keep(chunk);
    if (rows.size >= counted_from && rows.values.empty()) {
      counter.emplace(columns).add(std::exchange(rows, {}));
    }
  };
  std::vector<Coding> codings =
      source(selection, counted_from == SIZE_MAX ? ChunkSink(keep) : ChunkSink(take), progress);
  if (!counter) return dataset_of(std::move(rows), selection, std::move(codings));
  const bool merges = std::ranges::any_of(codings, merges_codes);
  Dataset dataset = dataset_of(std::move(*counter).finish(), selection, std::move(codings));
  if (merges) dataset.rows = count(dataset.rows);
  return dataset;
}

}  // namespace

void WholeTable::operator()(const Rows& chunk) const {
  rows->size += chunk.size;
  rows->state_counts = chunk.state_counts;
  for (std::size_t i = 0; i < rows->columns.size(); ++i) {
    rows->columns[i].insert(rows->columns[i].end(), chunk.columns[i].begin(),
                            chunk.columns[i].end());
  }
  rows->weights.insert(rows->weights.end(), chunk.weights.begin(), chunk.weights.end());
  append_values(*rows, chunk);
}

void recode(Rows& rows, std::size_t column, const Coding& coding) {
  rows.state_counts[column] = coding.states.size();
  const std::vector<Code>& final_codes = coding.final_codes;
  std::size_t unchanged = 0;
  while (unchanged < final_codes.size() && final_codes[unchanged] == unchanged) ++unchanged;
  if (unchanged == final_codes.size()) return;
  // Indexed by the code plus one, so that a missing cell needs no branch.
  std::vector<Code> table(final_codes.size() + 1, kMissingCode);
  std::ranges::copy(final_codes, table.begin() + 1);
  for (Code& code : rows.columns[column]) code = table[static_cast<Code>(code + 1)];
}

Dataset read_rows(const DataSource& source, const Selection& selection, const Progress& progress) {
  return read_table(source, selection, SIZE_MAX, progress);
}

Dataset read_counts(const DataSource& source, const Selection& selection,
                    const Progress& progress) {
  return read_table(source, selection, 0, progress);
}

Dataset read_rows_or_counts(const DataSource& source, const Selection& selection,
                            const Progress& progress) {
  return read_table(source, selection, kMostUncountedRows + 1, progress);
}

DataSource source_of(Dataset dataset) {
  return [data = std::make_shared<const Dataset>(std::move(dataset))](
             Selection selection, const ChunkSink& sink, const Progress& progress) {
    Frame frame{data->rows.size, {}, data->rows.weights};
    DatasetColumns columns(*data);
    std::vector<double> weights;
    const Positions positions = find_columns(data->names, selection);
    if (positions.weight) {
      const FrameColumn column = columns.column(*positions.weight, true);
      if (column.values.empty()) weights = weights_in(column, *selection.weight);
      frame.weights = column.values.empty() ? weights : column.values;
    }
    for (std::size_t i = 0; i < positions.columns.size(); ++i) {
      const auto& found = positions.columns[i];
      ColumnRequest& request = selection.columns[i];
      frame.columns.push_back(found ? columns.column(*found, takes_numbers(request))
                                    : FrameColumn());
      if (!found || !frame.columns[i].is_categorical || request.kind == ColumnKind::kMeasurement) {
        continue;
      }
      if (request.states.empty())
        request.states = data->states[*found];  // They are states already.
      if (request.cuts.empty() && !data->cuts.empty() && request.states == data->states[*found]) {
        request.cuts = data->cuts[*found];
      }
    }
    for (const std::size_t column : positions.ids)
      frame.ids.push_back(columns.column(column, false));
    return with_columns_named(read_frame(frame, {}, selection, sink, progress), selection,
                              positions);
  };
}

}  // namespace hyperdo
