#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/names.hpp"
#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// Turns one column's labels into states, by the same rules for files and frames. Its errors give
/// the cause and the remedy; the caller adds the place.
class Labeller {
 public:
  /// `missing` adds spellings of a missing cell. A categorical column keeps its labels' order, and
  /// is not suspected of holding ids or measurements. The arguments must outlive the labeller.
  Labeller(const ColumnRequest& request, std::span<const std::string> missing,
           bool is_categorical = false);

  /// Codes are given in order of first appearance, or as declared. Throws InputError, and then
  /// changes nothing.
  Code code_of(std::string_view label);
  std::size_t code_count() const { return states_.size(); }
  std::span<const std::string> states() const { return states_.all(); }

  /// Throws InputError if the states are too many for that many observations.
  Coding finish(double observations) const;

 private:
  Code add_state(const std::string& state);

  const ColumnRequest* request_;
  std::span<const std::string> missing_;
  bool is_categorical_;
  Names states_;
  /// What identifies a state: with a declaration its plain spelling, and otherwise its lower case.
  Names keys_;
  std::vector<Code> key_codes_;
};

/// Whether other programs write this, given in lower case, for a missing cell.
bool is_usual_gap(std::string_view lower);

/// A cell as an id: empty if it is missing, and a whole number in its plain spelling. 1.10 and 1.1
/// stay apart, as do 007 and 7.
std::string id_of(std::string_view label, std::span<const std::string> missing = {});

/// Throws InputError unless `weight` is a finite number that is not negative.
double checked_weight(double weight);
/// The same for a cell, with a decimal point or comma.
double weight_of(std::string_view cell);
/// The message for a weight such as 1,200.
std::string doubtful_weight(std::string_view cell);

}  // namespace hyperdo
