#include "io/csv_chunks.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "hyperdo/core/parallel.hpp"

namespace hyperdo {

void for_pieces(std::size_t count, std::size_t work, const std::function<void(std::size_t)>& body) {
  const auto some = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) body(i);
  };
  if (work <= 1U << 16U) return some(0, count);
  parallel_for(count, some);
}

void CsvChunks::add(std::span<const CsvPiece> pieces, double fraction) {
  std::vector<std::size_t> starts = {0};
  std::size_t filled = 0;
  for (const CsvPiece& piece : pieces) {
    starts.push_back(starts.back() + piece.rows);
    if (piece.rows > piece.blank_rows) filled = starts.back() - piece.blank_rows;
  }
  while (filled > 0 && blank_rows_ > 0) {
    const std::size_t size = std::min<std::size_t>(blank_rows_, 4096);
    blank_rows_ -= size;
    start_chunk(size);
    end_chunk();
  }
  blank_rows_ += starts.back() - filled;
  if (filled == 0) return;

  start_chunk(filled);
  // A little too many, since room for too few would be taken twice.
  if (fraction > 0.01)
    table_size_ = static_cast<std::size_t>(1.1 * static_cast<double>(rows_) / fraction);
  for_pieces(pieces.size(), filled * requests_.size(), [&](std::size_t i) {
    copy_rows(pieces[i], starts[i], std::min(starts[i + 1], filled));
  });
  for (const CsvPiece& piece : pieces) {
    chunk_.weights.insert(chunk_.weights.end(), piece.weights.begin(), piece.weights.end());
  }
  total_weight_ += std::reduce(chunk_.weights.begin(), chunk_.weights.end());
  end_chunk();
}

void CsvChunks::start_chunk(std::size_t size) {
  chunk_.size = size;
  rows_ += size;
  chunk_.weights.clear();
  chunk_.columns.resize(readers_.size());
  chunk_.values.resize(readers_.size());
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    chunk_.columns[i].assign(size, kMissingCode);
    chunk_.values[i].own().assign(readers_[i].has_values() ? size : 0, NAN);
  }
}

void CsvChunks::copy_rows(const CsvPiece& piece, std::size_t begin, std::size_t end) {
  constexpr std::size_t kTileRows = 64;
  const std::size_t width = requests_.size();
  for (std::size_t first = begin; first < end; first += kTileRows) {
    const std::size_t rows = std::min(kTileRows, end - first);
    for (std::size_t column = 0; column < width; ++column) {
      const auto copy = [&](const auto& from, auto& to) {
        const auto* const tile = from.data() + (first - begin) * width + column;
        auto* const cells = to.data() + first;
        for (std::size_t row = 0; row < rows; ++row) cells[row] = tile[row * width];
      };
      const std::size_t request = requests_[column];
      copy(piece.codes, chunk_.columns[request]);
      if (chunk_.is_measurement(request)) copy(piece.values, chunk_.values[request].own());
    }
  }
}

void CsvChunks::end_chunk() {
  const auto is_settled = [&](std::size_t request) { return readers_[request].is_settled(); };
  if (!std::ranges::all_of(requests_, is_settled)) {
    unsettled_.push_back(std::exchange(chunk_, {}));
    return;
  }
  release();
  pass_on(chunk_);
}

void CsvChunks::release() {
  for (Rows& chunk : unsettled_) {
    pass_on(chunk);
    chunk = {};
  }
  unsettled_.clear();
}

void CsvChunks::pass_on(Rows& chunk) const {
  chunk.table_size = table_size_;
  chunk.state_counts.clear();
  bool has_measurements = false;
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    readers_[i].complete(chunk.columns[i], chunk.values[i].own());
    chunk.state_counts.push_back(readers_[i].code_count());
    has_measurements = has_measurements || chunk.is_measurement(i);
  }
  if (!has_measurements) chunk.values.clear();
  sink_(chunk);
}

}  // namespace hyperdo
