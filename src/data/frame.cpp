#include "hyperdo/data/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <type_traits>

#include "data/column_reader.hpp"
#include "data/labels.hpp"
#include "data/spelling.hpp"
#include "data/whole_table.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kFrameChunkRows = 32768;
/// A chunk of so many measurements stays in the cache.
constexpr std::size_t kFrameChunkValues = 65536;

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

bool has_no_infinity(std::span<const double> values) {
  // Only an infinity leaves zero, which the subtraction turns into a top bit. This vectorises.
  constexpr auto kInfinity = std::bit_cast<std::uint64_t>(HUGE_VAL);
  std::uint64_t borrows = 0;
  for (const double value : values) {
    borrows |= (std::bit_cast<std::uint64_t>(std::abs(value)) ^ kInfinity) - 1;
  }
  return borrows >> 63U == 0;
}

/// One column of a frame, whose labels are read once each.
class FrameReader {
 public:
  FrameReader(const FrameColumn& column, const ColumnRequest& request,
              std::span<const std::string> missing, double observations)
      : column_(&column), name_(request.name), reader_(request, missing, column.is_categorical) {
    try {
      read_labels();
      coding_ = reader_.finish(observations);
    } catch (const CellError& error) {
      fail_in_row(first_row_of(column, error.place), name_, error);
    } catch (const InputError& error) {
      throw InputError(fmt::format("column '{}': {}", name_, error.what()));
    }
    reader_.complete(codes_, values_);
    coding_.is_absent =
        column.values.empty() && std::visit([](auto all) { return all.empty(); }, column.positions);
    may_mark_missing_ = !missing.empty();
  }

  const Coding& coding() const { return coding_; }

  /// Whether rows can hold the column's numbers as they are.
  bool lends() const { return column_->owner && coding_.is_measurement && !may_mark_missing_; }
  /// This and `fill` return false if a cell is infinite.
  bool lend(std::size_t first, std::size_t size, Values& values) const {
    values = {column_->values.subspan(first, size), column_->owner};
    return has_no_infinity(values);
  }

  bool fill(std::size_t first, std::size_t size, std::vector<Code>& codes,
            std::vector<double>& values) const {
    if (!column_->values.empty()) return copy(column_->values.subspan(first, size), codes, values);
    coding_.is_measurement ? values.resize(size, NAN) : codes.resize(size, kMissingCode);
    if (column_->labels.empty()) return true;
    const auto look_up = [&](auto all) {
      if (!coding_.is_measurement) return translate(all.data() + first, codes_, codes);
      for (std::size_t row = 0; row < size; ++row) {
        values[row] = values_[std::min(index_of(all[first + row]), values_.size() - 1)];
      }
    };
    std::visit(look_up, column_->positions);
    return true;
  }

  void require_finite() const {
    const std::span<const double> values = column_->values;
    const auto bad = std::ranges::find_if(
        values, [&](double value) { return std::isinf(value) && !reader_.means_missing(value); });
    if (bad == values.end()) return;
    fail_in_row(bad - values.begin(), name_,
                InputError(fmt::format(
                    "the cell is {}. Give a finite value, or NaN if it is missing", *bad)));
  }

 private:
  void read_labels() {
    const std::vector<std::string>& labels = column_->labels;
    codes_.assign(labels.size() + 1, kMissingCode);
    values_.assign(labels.size() + 1, NAN);
    const bool counts_all = column_->is_categorical && !reader_.has_values();
    std::vector<bool> is_used;
    if (!counts_all) is_used = labels_in_use(*column_);
    for (std::size_t label = 0; label < labels.size(); ++label) {
      if (!counts_all && !is_used[label]) continue;
      try {
        const ColumnReader::Cell cell = reader_.read(labels[label], label);
        codes_[label] = cell.code;
        values_[label] = cell.value;
      } catch (const CellError&) {
        if (is_used.empty()) is_used = labels_in_use(*column_);
        if (is_used[label]) throw;
      }
    }
  }

  bool copy(std::span<const double> cells, std::vector<Code>& codes,
            std::vector<double>& values) const {
    values.assign(cells.begin(), cells.end());
    if (may_mark_missing_) {
      std::ranges::replace_if(
          values, [&](double value) { return reader_.means_missing(value); }, NAN);
    }
    const bool is_finite = has_no_infinity(values);
    codes.clear();
    reader_.complete(codes, values);
    return is_finite;
  }

  const FrameColumn* column_;
  std::string_view name_;
  ColumnReader reader_;
  Coding coding_;
  bool may_mark_missing_ = false;
  /// For each label, and then for a missing cell. One of the two ends up empty.
  std::vector<Code> codes_;
  std::vector<double> values_;
};

/// Whether a column of text, which spells numbers, would pass as a category.
bool is_few_numbers(const FrameColumn& column, const std::string& name,
                    std::span<const std::string> missing, double observations) {
  try {
    return !FrameReader(column, {name}, missing, observations).coding().states.empty();
  } catch (const InputError&) {
    return false;
  }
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

std::size_t rows_in_a_chunk(std::size_t measurements) {
  return std::clamp<std::size_t>(kFrameChunkValues / std::max<std::size_t>(measurements, 1), 1024,
                                 kFrameChunkRows);
}

std::vector<Values> room_for_values(std::span<const FrameReader> readers, std::size_t rows) {
  std::vector<Values> values(readers.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (readers[i].coding().is_measurement && !readers[i].lends()) values[i].own().reserve(rows);
  }
  return values;
}

/// The chunk's columns from `begin` to `end`, starting at the frame's row `first`. Returns false if
/// a cell is infinite.
bool fill_columns(std::span<const FrameReader> readers, std::size_t begin, std::size_t end,
                  std::size_t first, Rows& chunk) {
  bool is_finite = true;
  std::vector<double> unbinned;
  for (std::size_t i = begin; i < end; ++i) {
    const FrameReader& reader = readers[i];
    if (reader.lends()) {
      is_finite = reader.lend(first, chunk.size, chunk.values[i]) && is_finite;
      continue;
    }
    std::vector<double>& values = reader.coding().is_measurement ? chunk.values[i].own() : unbinned;
    is_finite = reader.fill(first, chunk.size, chunk.columns[i], values) && is_finite;
  }
  return is_finite;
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
  const std::size_t width = frame.columns.size();
  std::vector<ColumnRequest> requests = selection.columns;
  std::vector<FrameReader> readers;
  std::vector<Coding> codings;
  Rows chunk{.columns = std::vector<std::vector<Code>>(width), .table_size = frame.size};
  for (std::size_t i = 0; i < width; ++i) {
    const FrameColumn& column = frame.columns[i];
    FrameReader& reader = readers.emplace_back(column, requests[i], missing, observations);
    if (reader.coding().is_measurement && column.is_text &&
        requests[i].kind == ColumnKind::kEither &&
        is_few_numbers(column, requests[i].name, missing, observations)) {
      requests[i].kind = ColumnKind::kCategory;
      reader = FrameReader(column, requests[i], missing, observations);
    }
    codings.push_back(reader.coding());
    chunk.state_counts.push_back(reader.coding().final_codes.size());
  }
  const std::size_t measurements = std::ranges::count_if(codings, &Coding::is_measurement);
  const WholeTable* whole = measurements > 0 ? sink.target<WholeTable>() : nullptr;
  const std::size_t chunk_rows = whole != nullptr ? frame.size : rows_in_a_chunk(measurements);
  // A chunk's values stay in this thread's cache for the sink, unless they are the whole table's.
  const std::size_t shared_columns = whole != nullptr ? width : width - measurements;
  if (measurements > 0) chunk.values = room_for_values(readers, std::min(chunk_rows, frame.size));

  Reporter reporter(progress, "reading");
  if (!frame.ids.empty()) pass_ids(frame, missing, selection.ids, reporter);
  for (std::size_t first = 0; first < frame.size; first += chunk_rows) {
    chunk.size = std::min(chunk_rows, frame.size - first);
    std::atomic<bool> is_finite = true;
    const auto fill = [&](std::size_t begin, std::size_t end) {
      if (!fill_columns(readers, begin, end, first, chunk)) is_finite = false;
    };
    if (chunk.size * shared_columns < 100'000) {
      fill(0, width);
    } else {
      parallel_for(width, fill);
    }
    if (!is_finite) std::ranges::for_each(readers, &FrameReader::require_finite);
    if (!frame.weights.empty()) {
      const auto weights = frame.weights.subspan(first, chunk.size);
      chunk.weights.assign(weights.begin(), weights.end());
    }
    if (whole != nullptr) {
      *whole->rows = std::move(chunk);
      break;
    }
    sink(chunk);
    reporter.report(static_cast<double>(first + chunk.size) / static_cast<double>(frame.size));
  }
  return codings;
}

}  // namespace hyperdo
