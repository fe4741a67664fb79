#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "io/csv_piece.hpp"

namespace hyperdo {

/// Calls `body` for each of `count` pieces, on all threads if they have enough bytes or cells.
void for_pieces(std::size_t count, std::size_t work, const std::function<void(std::size_t)>& body);

/// Turns the pieces of a file, which are by rows, into chunks for a sink.
class CsvChunks {
 public:
  /// `requests` has the reader of each of the plan's columns. The arguments must outlive this.
  CsvChunks(std::span<const ColumnReader> readers, std::span<const std::size_t> requests,
            const ChunkSink& sink)
      : readers_(readers), requests_(requests), sink_(sink) {}

  /// The pieces reach to `fraction` of the file. Blank rows are held back until a row follows them,
  /// since those at the end are no part of the table, and all rows while a column is not settled.
  void add(std::span<const CsvPiece> pieces, double fraction);
  /// Passes on the rows that waited for a column to settle.
  void release();
  double observations() const { return std::max(static_cast<double>(rows_), total_weight_); }

 private:
  void start_chunk(std::size_t size);
  void copy_rows(const CsvPiece& piece, std::size_t begin, std::size_t end);
  void end_chunk();
  void pass_on(Rows& chunk) const;

  std::span<const ColumnReader> readers_;
  std::span<const std::size_t> requests_;
  const ChunkSink& sink_;
  Rows chunk_;
  std::vector<Rows> unsettled_;
  std::size_t rows_ = 0;
  std::size_t blank_rows_ = 0;
  std::size_t table_size_ = 0;
  double total_weight_ = 0;
};

}  // namespace hyperdo
