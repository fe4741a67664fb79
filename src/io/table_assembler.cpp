#include "io/table_assembler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/rounding.hpp"

namespace hyperdo {

void TableAssembler::start(const char* block, VertexId child, std::vector<VertexId> parents) {
  network_.require_undefined(block, child);
  block_ = block;
  child_ = child;
  parents_ = std::move(parents);
  table_.place = default_.place = nullptr;
  rows_.clear();
  row_values_.clear();
  width_ = network_[child].states.size();
  auto entries = static_cast<double>(width_);
  for (const VertexId parent : parents_) {
    entries *= static_cast<double>(network_[parent].states.size());
  }
  size_ = source_.add_table(block, entries);
}

void TableAssembler::check_count(const char* place, std::size_t needed, std::size_t found) const {
  if (found == needed) return;
  source_.fail(place, "'{}' needs {} numbers here and has {}; {}", network_[child_].name, needed,
               found,
               found > needed ? network_.words().remedy_for_surplus
                              : "add the rest, or correct the parents or states");
}

void TableAssembler::add_label(const char* place, std::string_view label) {
  if (label_count_ == parents_.size()) {
    source_.fail(place, "this row has more states than the {} parents of '{}'", parents_.size(),
                 network_[child_].name);
  }
  const DeclaredVariable& parent = network_[parents_[label_count_++]];
  const auto state = parent.states.find(label);
  if (!state) {
    source_.fail(place, "variable '{}' has no state '{:.60}'; its states are {}{}", parent.name,
                 label, listed(parent.states.all()), suggestion(label, parent.states.all()));
  }
  row_index_ = row_index_ * parent.states.size() + *state;
}

void TableAssembler::end_labels(const char* place) const {
  if (label_count_ == parents_.size()) return;
  source_.fail(place, "this row of '{}' needs a state of '{}'", network_[child_].name,
               network_[parents_[label_count_]].name);
}

void TableAssembler::finish() {
  if (table_.place == nullptr && default_.place == nullptr) require_all_rows();
  std::vector<double> table = assemble();
  network_.define({std::move(parents_), {child_}, std::move(table)});
}

void TableAssembler::finish_row(const char* place, std::size_t index, std::span<double> row) const {
  const auto sum = [&] { return std::reduce(row.begin(), row.end()); };
  if (kind_ == RowKind::kWeights ? !std::isnormal(sum()) : !is_rounded_distribution(row)) {
    source_.fail(place, "the probabilities of {} sum to {:.10g}; make them sum to 1",
                 describe_row(index), sum());
  }
  normalise(row);
}

/// Runs before the table is allocated. With enough rows, one is missing only if another is
/// repeated.
void TableAssembler::require_all_rows() const {
  if (rows_.size() >= row_count()) return;
  std::vector<bool> present(rows_.size() + 1);
  for (const Row& row : rows_) {
    if (row.index < present.size()) present[row.index] = true;
  }
  source_.fail(block_, "the probabilities of {} are missing; add them",
               describe_row(std::find(present.begin(), present.end(), false) - present.begin()));
}

std::vector<double> TableAssembler::assemble() {
  std::vector<double> values(size_);
  std::vector<bool> labelled(row_count());
  const double* next = row_values_.data();
  for (const auto& [place, index] : rows_) {
    if (labelled[index]) {
      source_.fail(place, "this is a second row for {}; keep one", describe_row(index));
    }
    labelled[index] = true;
    std::copy_n(next, width_, &values[index * width_]);
    next += width_;
    finish_row(place, index, {&values[index * width_], width_});
  }
  const bool has_table = table_.place != nullptr;
  const Numbers& rest = has_table ? table_ : default_;
  const bool is_by_column = has_table && axis_ == ChildAxis::kSlowest;
  const std::size_t state_stride = is_by_column ? row_count() : 1;
  const std::size_t row_stride = is_by_column ? 1 : has_table ? width_ : 0;
  std::span<const double> finished_default;
  for (std::size_t index = 0; index < row_count(); ++index) {
    if (labelled[index]) continue;
    const std::span row(&values[index * width_], width_);
    if (!finished_default.empty()) {
      std::ranges::copy(finished_default, row.begin());
      continue;
    }
    for (std::size_t k = 0; k < width_; ++k) {
      row[k] = rest.values[k * state_stride + index * row_stride];
    }
    finish_row(rest.place, index, row);
    if (!has_table) finished_default = row;
  }
  return values;
}

std::string TableAssembler::describe_row(std::size_t index) const {
  std::vector<std::string> given(parents_.size());
  for (std::size_t i = given.size(); i-- > 0;) {
    const auto& [name, states, place] = network_[parents_[i]];
    given[i] = name + "=" + states[index % states.size()];
    index /= states.size();
  }
  return fmt::format("'{}'{}{}", network_[child_].name, given.empty() ? "" : " given ",
                     listed(given));
}

}  // namespace hyperdo
