#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/declared_network.hpp"

namespace hyperdo {

/// Where the child stands among the axes of a listed table. The last parent is faster than the
/// others in both.
enum class ChildAxis : std::uint8_t { kFastest, kSlowest };

/// What the numbers of a row are: probabilities, to rounding, or weights of any total.
enum class RowKind : std::uint8_t { kProbabilities, kWeights };

/// Makes a variable's table from labelled rows, then a listed table, then a default row, in that
/// order of precedence. One assembler serves many tables, and keeps its buffers between them.
///
/// Each `append` takes a vector of doubles, and adds the numbers that the file has at `place`.
class TableAssembler {
 public:
  explicit TableAssembler(DeclaredNetwork& network, RowKind kind = RowKind::kProbabilities)
      : network_(network), source_(network.source()), kind_(kind) {}

  /// `block` is the place for errors about the whole.
  void start(const char* block, VertexId child, std::vector<VertexId> parents);
  std::size_t width() const { return width_; }
  std::size_t row_count() const { return size_ / width_; }

  template <class Append>
  void read_table(const char* place, ChildAxis axis, Append append) {
    axis_ = axis;
    replace(table_, place, size_, append);
  }
  template <class Append>
  void read_default(const char* place, Append append) {
    replace(default_, place, width_, append);
  }

  /// A labelled row is a label for each parent, their end, and then the numbers.
  void add_label(const char* place, std::string_view label);
  void end_labels(const char* place) const;
  template <class Append>
  void read_row(const char* place, Append append) {
    rows_.push_back({place, row_index_});
    row_index_ = label_count_ = 0;
    const std::size_t before = row_values_.size();
    append(row_values_);
    check_count(place, width_, row_values_.size() - before);
  }

  /// Defines the variable in the network.
  void finish();

 private:
  struct Numbers {
    const char* place = nullptr;
    std::vector<double> values;
  };
  /// A labelled row. Its numbers are in `row_values_`, in the order of the file.
  struct Row {
    const char* place;
    std::size_t index;
  };

  template <class Append>
  void replace(Numbers& numbers, const char* place, std::size_t needed, Append append) {
    numbers.place = place;
    numbers.values.clear();
    append(numbers.values);
    check_count(place, needed, numbers.values.size());
  }
  void check_count(const char* place, std::size_t needed, std::size_t found) const;
  void finish_row(const char* place, std::size_t index, std::span<double> row) const;
  void require_all_rows() const;
  std::vector<double> assemble();
  std::string describe_row(std::size_t index) const;

  DeclaredNetwork& network_;
  Source& source_;
  RowKind kind_;
  const char* block_ = nullptr;
  VertexId child_;
  std::vector<VertexId> parents_;
  std::size_t width_ = 0;
  std::size_t size_ = 0;
  ChildAxis axis_ = ChildAxis::kFastest;
  Numbers table_;
  Numbers default_;
  std::vector<Row> rows_;
  std::vector<double> row_values_;
  std::size_t label_count_ = 0;
  std::size_t row_index_ = 0;
};

}  // namespace hyperdo
