#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/data/rows.hpp"

namespace hyperdo {

/// kEither takes a column of numbers as a measurement, unless its states are declared, and one of
/// words as a category. A mixture is an error, and a column of missing cells is a measurement.
enum class ColumnKind : std::uint8_t { kCategory, kMeasurement, kEither };

struct ColumnRequest {
  std::string name;
  /// Its states, in order; any other cell is then an error. If empty, they come from the data.
  std::vector<std::string> states = {};
  /// Whether cells are free text rather than states, and so exempt from the checks for ids,
  /// measurements and letter case.
  bool is_text = false;
  /// Whether the table may lack it, in which case all its cells are missing.
  bool is_optional = false;
  /// Whether cells name other selected columns. One that is a number and no such name then stands
  /// for the name of the table's column at that place, counting from 1, or for "" if it is 0.
  bool names_columns = false;
  ColumnKind kind = ColumnKind::kCategory;
  /// If there are any, the cells are numbers, and each stands for its bin among `states`. A cut
  /// belongs to the bin below it. A cell may also be a state. The states that `binned` gives imply
  /// their cuts.
  std::vector<double> cuts = {};
};

/// Columns of ids, which can be far more than there are codes, and so are passed on as text. A
/// whole number has one spelling, so 7.0 is 7. To an InputError from either function, the reader
/// adds the place.
struct IdColumns {
  /// If these are empty strings, the table must have just so many named columns, and they are
  /// taken.
  std::vector<std::string> names = {};
  /// Takes each row's ids, in order and on the calling thread. A missing one is empty.
  std::function<void(std::span<const std::string> ids)> take = {};
  /// If set, takes the columns' names first, spelled as ids, since a table may lack its header.
  std::function<void(std::span<const std::string> names)> take_header = {};
};

/// The columns to read. All others are ignored.
struct Selection {
  std::vector<ColumnRequest> columns;
  /// A column of counts or weights.
  std::optional<std::string> weight = {};
  IdColumns ids = {};
};

/// A column's states, known only once all of it is read.
struct Coding {
  /// As declared; in a frame's own order of categories; or else sorted, numbers by value.
  std::vector<std::string> states;
  /// For each code in the chunks, the index of its state. Two spellings may share one.
  std::vector<Code> final_codes;
  /// Whether the column is optional and the table lacks it.
  bool is_absent = false;
  bool is_measurement = false;
  /// If the states are bins of a measurement, the values between them.
  std::vector<double> cuts = {};
};

/// Takes a table's rows a chunk at a time, with the columns in the order of the selection. A
/// column is a measurement in every chunk or in none.
using ChunkSink = std::function<void(const Rows& chunk)>;

/// A table in a file or in memory. A call passes every row to the sink, in order and on the calling
/// thread, and returns each column's coding. It throws InputError with the row and column at fault.
using DataSource =
    std::function<std::vector<Coding>(const Selection&, const ChunkSink&, const Progress&)>;

inline bool merges_codes(const Coding& coding) {
  return coding.final_codes.size() > coding.states.size();
}

/// Gives one column its final codes and state count.
void recode(Rows& rows, std::size_t column, const Coding& coding);

/// Some columns of a table, whole and in their final codes.
struct Dataset {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> states;
  Rows rows;
  /// For each column its coding's cuts. It may be empty if none has any.
  std::vector<std::vector<double>> cuts = {};
};

/// Every row, in order.
Dataset read_rows(const DataSource& source, const Selection& selection,
                  const Progress& progress = {});
/// The distinct rows, with weights. Measurements cannot be counted, so with any it is `read_rows`.
Dataset read_counts(const DataSource& source, const Selection& selection,
                    const Progress& progress = {});

/// A source over rows in memory. A column named as the weight must hold numbers;
/// otherwise the rows' own weights count.
DataSource source_of(Dataset dataset);

}  // namespace hyperdo
