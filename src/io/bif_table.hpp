#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/bif_scanner.hpp"
#include "io/source.hpp"

namespace hyperdo {

/// A variable as a BIF file declares it.
struct BifVariable {
  std::string name;
  Names states;
  const char* place = nullptr;
};

/// Reads the body of a probability block, after its opening brace, into a table over the parents
/// and then the child. One reader serves many blocks, and keeps its buffers between them.
class BifTableReader {
 public:
  BifTableReader(Source& source, BifScanner& scanner) : source_(source), scanner_(scanner) {}

  /// `family` is the child and then its parents. `block` is the place for errors about the whole.
  std::vector<double> read(const char* block, std::span<const BifVariable* const> family);

 private:
  /// A `table` or a `default`.
  struct Numbers {
    const char* place = nullptr;
    std::vector<double> values;
  };
  /// A labelled row. Its numbers are in `row_values_`, in the order of the file.
  struct Row {
    const char* place;
    std::size_t index;
  };

  void read_numbers(const char* place, std::size_t needed, std::vector<double>& values);
  void read_row(const char* place);
  void finish_row(const char* place, std::size_t index, std::span<double> row) const;
  void require_all_rows(const char* block, std::size_t row_count) const;
  std::vector<double> assemble(std::size_t row_count);
  std::string describe_row(std::size_t index) const;

  Source& source_;
  BifScanner& scanner_;
  const BifVariable* child_ = nullptr;
  std::span<const BifVariable* const> parents_;
  Numbers table_;
  Numbers default_;
  std::vector<Row> rows_;
  std::vector<double> row_values_;
};

}  // namespace hyperdo
