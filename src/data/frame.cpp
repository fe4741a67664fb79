#include "hyperdo/data/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "data/labels.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kFrameChunkRows = 16384;

[[noreturn]] void fail_in_row(std::size_t row, std::string_view column, const InputError& error) {
  throw InputError(fmt::format("row {}, column '{}': {}", row + 1, column, error.what()));
}

std::size_t first_row_of(const FrameColumn& column, std::size_t label) {
  return std::visit(
      [&](auto positions) -> std::size_t {
        const auto is_label = [&](auto position) { return std::cmp_equal(position, label); };
        return std::ranges::find_if(positions, is_label) - positions.begin();
      },
      column.positions);
}

/// For each label its code, and then kMissingCode.
std::vector<Code> label_codes(const FrameColumn& column, std::size_t rows, Labeller& labeller,
                              std::string_view name) {
  std::vector<Code> codes(column.labels.size() + 1, kMissingCode);
  for (std::size_t label = 0; label < column.labels.size(); ++label) {
    try {
      codes[label] = labeller.code_of(column.labels[label]);
    } catch (const InputError& error) {
      if (const std::size_t row = first_row_of(column, label); row < rows) {
        fail_in_row(row, name, error);
      }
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
      return static_cast<Code>(static_cast<Unsigned>(position) < bound ? position : Position(-1));
    });
    return;
  }
  std::transform(positions, positions + cells.size(), cells.begin(), [=](Position position) {
    return codes[std::min(static_cast<std::size_t>(position), labels)];
  });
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

}  // namespace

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
    codes.push_back(label_codes(frame.columns[i], frame.size, labeller, request.name));
    chunk.state_counts.push_back(labeller.code_count());
    try {
      codings.push_back(labeller.finish(observations));
    } catch (const InputError& error) {
      throw InputError(fmt::format("column '{}': {}", request.name, error.what()));
    }
  }

  Reporter reporter(progress, "reading");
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
