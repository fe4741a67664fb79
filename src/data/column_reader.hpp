#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/labels.hpp"
#include "data/numbers.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {

/// As given, or as its states imply.
std::vector<double> cuts_of(const ColumnRequest& request);
/// Whether the request's cells may be measurements, binned or not.
bool takes_numbers(const ColumnRequest& request);

/// A fault in a cell, which may be an earlier one than the last that was read.
struct CellError : InputError {
  CellError(std::size_t at, const std::string& message) : InputError(message), place(at) {}
  std::size_t place;
};

/// Turns one column's cells into states or numbers, by the same rules for files and frames. What
/// the column is, and what 1,234 means in it, follow from all its cells in any order.
class ColumnReader {
 public:
  /// A number and its NumberForm, or else NaN and the code of a state or of a missing cell.
  struct Cell {
    Code code = kMissingCode;
    double value = NAN;
  };

  /// As for a Labeller. `usual_mark` stands before decimals if the column does not show which does.
  ColumnReader(const ColumnRequest& request, std::span<const std::string> missing,
               bool is_categorical = false, char usual_mark = '.');

  /// Throws CellError. `place` is the caller's own way to find the cell again.
  Cell read(std::string_view label, std::size_t place);
  /// Whether `read` would give just this number and learn nothing, so that it can be skipped.
  bool is_routine(const WrittenNumber& number) const {
    return number.form != NumberForm::kNone && has(number.form) && !means_missing(number.value);
  }
  bool means_missing(double value) const {
    return std::ranges::any_of(missing_values_, [=](double other) { return other == value; });
  }

  /// Whether any cell may have a value.
  bool has_values() const { return takes_numbers_ && !has(NumberForm::kNone); }
  std::size_t code_count() const { return labeller_.code_count(); }
  /// Whether the cells so far have a meaning that no later cell can change.
  bool is_settled() const;
  /// Throws CellError if the column's numbers are ambiguous, and InputError as a Labeller does.
  Coding finish(double observations) const;
  /// Once settled or finished, makes cells into a column of Rows, and so clears one of the two.
  /// Numbers that were never text come without codes.
  void complete(std::vector<Code>& codes, std::vector<double>& values) const;

 private:
  struct Sighting {
    std::string text;
    std::size_t place = 0;
    bool is_seen = false;
  };

  const Sighting& first(NumberForm form) const { return firsts_[static_cast<std::size_t>(form)]; }
  bool has(NumberForm form) const { return first(form).is_seen; }
  /// The first cell of the first of these forms that the column has, or null.
  const Sighting* first_of(std::initializer_list<NumberForm> forms) const;
  const Sighting* any_number() const;
  /// A number such as 1,234 whose mark no other cell explains, or null.
  const Sighting* unexplained(char mark) const;
  Code code_of(std::string_view label, std::size_t place);
  void note(NumberForm form, std::string_view label, std::size_t place);
  void require_known_marks() const;
  void refuse_units(std::span<const std::string> states) const;

  const ColumnRequest* request_;
  std::span<const std::string> missing_;
  Labeller labeller_;
  std::vector<double> cuts_;
  bool takes_numbers_;
  char usual_mark_;
  std::vector<double> missing_values_;
  /// By form, so that the first is a word.
  std::array<Sighting, kNumberForms> firsts_;
  /// A cell such as N/A, which is missing among numbers, but ambiguous among words.
  Sighting gap_;
};

}  // namespace hyperdo
