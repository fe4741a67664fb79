#include "hyperdo/data/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kFrameChunkRows = 32768;

[[noreturn]] void fail_in_row(std::size_t row, std::string_view column, const InputError& error) {
  throw InputError(fmt::format("row {}, column '{}': {}", row + 1, column, error.what()));
}

/// A negative position gives an index past all labels.
std::size_t index_of(std::int64_t position) { return static_cast<std::size_t>(position); }

std::size_t first_row_of(const FrameColumn& column, std::size_t label) {
  return std::visit(
      [&](auto positions) -> std::size_t {
        const auto is_label = [&](auto position) { return index_of(position) == label; };
        return std::ranges::find_if(positions, is_label) - positions.begin();
      },
      column.positions);
}

/// Stops as soon as it has seen them all.
std::vector<bool> labels_in_use(const FrameColumn& column) {
  std::vector<bool> is_used(column.labels.size());
  const auto mark = [&](auto positions) {
    std::size_t unseen = is_used.size();
    for (std::size_t row = 0; row < positions.size() && unseen > 0; ++row) {
      const auto label = index_of(positions[row]);
      if (label >= is_used.size() || is_used[label]) continue;
      is_used[label] = true;
      --unseen;
    }
  };
  std::visit(mark, column.positions);
  return is_used;
}

/// For each label its code, and then kMissingCode.
std::vector<Code> label_codes(const FrameColumn& column, Labeller& labeller,
                              std::string_view name) {
  std::vector<Code> codes(column.labels.size() + 1, kMissingCode);
  std::vector<bool> is_used;
  if (!column.is_categorical) is_used = labels_in_use(column);
  for (std::size_t label = 0; label < column.labels.size(); ++label) {
    if (!column.is_categorical && !is_used[label]) continue;
    try {
      codes[label] = labeller.code_of(column.labels[label]);
    } catch (const InputError& error) {
      if (is_used.empty()) is_used = labels_in_use(column);
      if (is_used[label]) fail_in_row(first_row_of(column, label), name, error);
    }
  }
  return codes;
}

template <class Position>
void translate(const Position* positions, std::span<const Code> codes, std::span<Code> cells) {
  using Unsigned = std::make_unsigned_t<Position>;
  const std::size_t labels = codes.size() - 1;
  std::size_t unchanged = 0;
  while (unchanged < labels && codes[unchanged] == unchanged) ++unchanged;
  if (unchanged == labels && labels <= INT8_MAX) {  // A copy is vectorised, unlike a look-up.
    const auto bound = static_cast<Unsigned>(labels);
    std::transform(positions, positions + cells.size(), cells.begin(), [=](Position position) {
      const Position known =
          static_cast<Unsigned>(position) < bound ? position : static_cast<Position>(-1);
      return static_cast<Code>(known);
    });
    return;
  }
  std::transform(positions, positions + cells.size(), cells.begin(),
                 [=](Position position) { return codes[std::min(index_of(position), labels)]; });
}

double total_weight(const Frame& frame, const Selection& selection) {
  double total = 0;
  for (std::size_t row = 0; row < frame.weights.size(); ++row) {
    try {
      total += checked_weight(frame.weights[row]);
    } catch (const InputError& error) {
      fail_in_row(row, selection.weight.value_or("weight"), error);
    }
  }
  return total;
}

void pass_ids(const Frame& frame, std::span<const std::string> missing, const IdColumns& request,
              Reporter& reporter) {
  std::vector<std::vector<std::string>> spelled;
  for (const FrameColumn& column : frame.ids) {
    std::vector<std::string>& labels = spelled.emplace_back();
    for (const std::string& label : column.labels) labels.push_back(id_of(label, missing));
    labels.emplace_back();
  }
  std::vector<std::string> ids(frame.ids.size());
  for (std::size_t row = 0; row < frame.size; ++row) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::size_t label =
          std::visit([&](auto all) { return index_of(all[row]); }, frame.ids[i].positions);
      ids[i] = spelled[i][std::min(label, spelled[i].size() - 1)];
    }
    try {
      request.take(ids);
    } catch (const InputError& error) {
      throw InputError(fmt::format("row {}: {}", row + 1, error.what()));
    }
    if (row % kFrameChunkRows == 0) {
      reporter.report(static_cast<double>(row) / static_cast<double>(frame.size));
    }
  }
}

}  // namespace

std::vector<double> weights_in(const FrameColumn& column, const std::string& name) {
  std::vector<double> of_label(column.labels.size() + 1, NAN);
  const std::vector<bool> is_used = labels_in_use(column);
  const bool has_decimal_commas = std::ranges::any_of(column.labels, [](const std::string& label) {
    return label.find(',') != std::string::npos && !is_doubtful_number(trimmed(label));
  });
  for (std::size_t label = 0; label < column.labels.size(); ++label) {
    if (!is_used[label]) continue;
    const std::string_view cell = trimmed(column.labels[label]);
    try {
      if (!has_decimal_commas && is_doubtful_number(cell)) throw InputError(doubtful_weight(cell));
      of_label[label] = weight_of(cell);
    } catch (const InputError& error) {
      fail_in_row(first_row_of(column, label), name, error);
    }
  }
  std::vector<double> weights;
  const auto look_up = [&](auto positions) {
    for (const auto position : positions) {
      weights.push_back(of_label[std::min(index_of(position), column.labels.size())]);
    }
  };
  std::visit(look_up, column.positions);
  return weights;
}

std::vector<Coding> read_frame(const Frame& frame, std::span<const std::string> missing,
                               const Selection& selection, const ChunkSink& sink,
                               const Progress& progress) {
  const double observations =
      std::max(static_cast<double>(frame.size), total_weight(frame, selection));
  std::vector<Coding> codings;
  std::vector<std::vector<Code>> codes;
  Rows chunk{0, std::vector<std::vector<Code>>(frame.columns.size())};
  for (std::size_t i = 0; i < frame.columns.size(); ++i) {
    const ColumnRequest& request = selection.columns[i];
    Labeller labeller(request, missing, frame.columns[i].is_categorical);
    codes.push_back(label_codes(frame.columns[i], labeller, request.name));
    chunk.state_counts.push_back(labeller.code_count());
    try {
      codings.push_back(labeller.finish(observations));
      codings.back().is_absent =
          std::visit([](auto positions) { return positions.empty(); }, frame.columns[i].positions);
    } catch (const InputError& error) {
      throw InputError(fmt::format("column '{}': {}", request.name, error.what()));
    }
  }

  Reporter reporter(progress, "reading");
  if (!frame.ids.empty()) pass_ids(frame, missing, selection.ids, reporter);
  for (std::size_t first = 0; first < frame.size; first += kFrameChunkRows) {
    chunk.size = std::min(kFrameChunkRows, frame.size - first);
    const auto fill = [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        chunk.columns[i].resize(chunk.size, kMissingCode);
        if (frame.columns[i].labels.empty()) continue;
        std::visit([&](auto all) { translate(all.data() + first, codes[i], chunk.columns[i]); },
                   frame.columns[i].positions);
      }
    };
    if (chunk.size * codes.size() < 100'000) {
      fill(0, codes.size());
    } else {
      parallel_for(codes.size(), fill);
    }
    if (!frame.weights.empty()) {
      const auto weights = frame.weights.subspan(first, chunk.size);
      chunk.weights.assign(weights.begin(), weights.end());
    }
    sink(chunk);
    reporter.report(static_cast<double>(first + chunk.size) / static_cast<double>(frame.size));
  }
  return codings;
}

}  // namespace hyperdo
