#include "io/bif_table.hpp"

#include <algorithm>
#include <numeric>

#include "io/rounding.hpp"

namespace hyperdo {

std::vector<double> BifTableReader::read(const char* block,
                                         std::span<const BifVariable* const> family) {
  child_ = family.front();
  parents_ = family.subspan(1);
  table_.place = default_.place = nullptr;
  rows_.clear();
  row_values_.clear();
  double entries = 1;
  for (const BifVariable* variable : family)
    entries *= static_cast<double>(variable->states.size());
  const std::size_t size = source_.add_table(block, entries);
  const std::size_t width = child_->states.size();

  while (!scanner_.accept('}')) {
    const std::string_view word = scanner_.word();
    if (word == "(") {
      read_row(place_of(word));
    } else if (const bool is_table = is_keyword(word, "table");
               is_table || is_keyword(word, "default")) {
      Numbers& numbers = is_table ? table_ : default_;
      numbers.place = place_of(word);
      numbers.values.clear();
      read_numbers(place_of(word), is_table ? size : width, numbers.values);
    } else if (is_keyword(word, "property")) {
      scanner_.skip_property();
    } else {
      source_.fail(place_of(word), "expected a row, table, default, property or '}}' but found {}",
                   shown(word));
    }
  }
  if (table_.place == nullptr && default_.place == nullptr) require_all_rows(block, size / width);
  return assemble(size / width);
}

void BifTableReader::read_numbers(const char* place, std::size_t needed,
                                  std::vector<double>& values) {
  const std::size_t before = values.size();
  scanner_.entries(values);
  if (const std::size_t found = values.size() - before; found != needed) {
    source_.fail(
        place, "'{}' needs {} numbers here and has {}{}", child_->name, needed, found,
        found > needed ? "; a comma separates numbers, so write decimals with a point" : "");
  }
}

void BifTableReader::read_row(const char* place) {
  std::size_t index = 0;
  for (const BifVariable* parent : parents_) {
    const char* label_place = scanner_.place();
    if (!scanner_.at_name()) {
      source_.fail(label_place, "this row of '{}' needs a state of '{}'", child_->name,
                   parent->name);
    }
    const std::string_view label = scanner_.name();
    const auto state = parent->states.find(label);
    if (!state) {
      source_.fail(label_place, "variable '{}' has no state '{:.60}'; its states are {}{}",
                   parent->name, label, listed(parent->states.all()),
                   suggestion(label, parent->states.all()));
    }
    index = index * parent->states.size() + *state;
  }
  if (scanner_.at_name()) {
    source_.fail(scanner_.place(), "this row has more states than the {} parents of '{}'",
                 parents_.size(), child_->name);
  }
  scanner_.expect(')');
  rows_.push_back({place, index});
  read_numbers(place, child_->states.size(), row_values_);
}

void BifTableReader::finish_row(const char* place, std::size_t index, std::span<double> row) const {
  if (!is_rounded_distribution(row)) {
    source_.fail(place, "the probabilities of {} sum to {:.10g}; make them sum to 1",
                 describe_row(index), std::reduce(row.begin(), row.end()));
  }
  normalise(row);
}

/// Runs before the table is allocated. With enough rows, one is missing only if another is
/// repeated.
void BifTableReader::require_all_rows(const char* block, std::size_t row_count) const {
  if (rows_.size() >= row_count) return;
  std::vector<bool> present(rows_.size() + 1);
  for (const Row& row : rows_) {
    if (row.index < present.size()) present[row.index] = true;
  }
  source_.fail(block, "the probabilities of {} are missing; add them",
               describe_row(std::find(present.begin(), present.end(), false) - present.begin()));
}

/// Labelled rows come before `table`, and that before `default`.
std::vector<double> BifTableReader::assemble(std::size_t row_count) {
  const std::size_t width = child_->states.size();
  std::vector<double> values(row_count * width);
  std::vector<bool> labelled(row_count);
  const double* next = row_values_.data();
  for (const auto& [place, index] : rows_) {
    if (labelled[index]) {
      source_.fail(place, "this is a second row for {}; keep one", describe_row(index));
    }
    labelled[index] = true;
    std::copy_n(next, width, &values[index * width]);
    next += width;
    finish_row(place, index, {&values[index * width], width});
  }
  const bool has_table = table_.place != nullptr;
  for (std::size_t index = 0; index < row_count; ++index) {
    if (labelled[index]) continue;
    const std::span row(&values[index * width], width);
    for (std::size_t k = 0; k < width; ++k) {
      // In `table` the child is slowest.
      row[k] = has_table ? table_.values[k * row_count + index] : default_.values[k];
    }
    finish_row(has_table ? table_.place : default_.place, index, row);
  }
  return values;
}

std::string BifTableReader::describe_row(std::size_t index) const {
  std::vector<std::string> given(parents_.size());
  for (std::size_t i = given.size(); i-- > 0;) {
    const Names& states = parents_[i]->states;
    given[i] = parents_[i]->name + "=" + states[index % states.size()];
    index /= states.size();
  }
  return fmt::format("'{}'{}{}", child_->name, given.empty() ? "" : " given ", listed(given));
}

}  // namespace hyperdo
