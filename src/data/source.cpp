#include "hyperdo/data/source.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "data/columns.hpp"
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
  }
  return dataset;
}

FrameColumn frame_column(const Dataset& dataset, std::size_t column) {
  return {dataset.states[column], std::span<const Code>(dataset.rows.columns[column]), true};
}

/// Keeps the rows as they are until there are `counted_from` of them.
Dataset read_table(const DataSource& source, const Selection& selection, std::size_t counted_from,
                   const Progress& progress) {
  std::vector<std::size_t> columns(selection.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  Rows rows{0, std::vector<std::vector<Code>>(columns.size()),
            std::vector<std::size_t>(columns.size())};
  std::optional<Counter> counter;
  if (counted_from == 0) counter.emplace(columns);
  const auto take = [&](const Rows& chunk) {
    if (counter) return counter->add(chunk);
    rows.size += chunk.size;
    rows.state_counts = chunk.state_counts;
    for (const std::size_t i : columns) {
      rows.columns[i].insert(rows.columns[i].end(), chunk.columns[i].begin(),
                             chunk.columns[i].end());
    }
    rows.weights.insert(rows.weights.end(), chunk.weights.begin(), chunk.weights.end());
    if (rows.size >= counted_from) counter.emplace(columns).add(std::exchange(rows, {}));
  };
  std::vector<Coding> codings = source(selection, take, progress);
  if (!counter) return dataset_of(std::move(rows), selection, std::move(codings));
  const bool merges = std::ranges::any_of(codings, merges_codes);
  Dataset dataset = dataset_of(std::move(*counter).finish(), selection, std::move(codings));
  if (merges) dataset.rows = count(dataset.rows);
  return dataset;
}

}  // namespace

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
    std::vector<double> weights;
    const Positions positions = find_columns(data->names, selection);
    if (positions.weight) {
      weights = weights_in(frame_column(*data, *positions.weight), *selection.weight);
      frame.weights = weights;
    }
    for (std::size_t i = 0; i < positions.columns.size(); ++i) {
      const auto& found = positions.columns[i];
      frame.columns.push_back(found ? frame_column(*data, *found) : FrameColumn());
      std::vector<std::string>& states = selection.columns[i].states;
      if (states.empty()) states = frame.columns[i].labels;  // They are states already.
    }
    for (const std::size_t column : positions.ids) frame.ids.push_back(frame_column(*data, column));
    return with_columns_named(read_frame(frame, {}, selection, sink, progress), selection,
                              positions);
  };
}

}  // namespace hyperdo
