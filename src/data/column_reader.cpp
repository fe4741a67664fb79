#include "data/column_reader.hpp"

#include <fmt/core.h>

#include "data/bin_labels.hpp"
#include "data/spelling.hpp"

namespace hyperdo {
namespace {

/// What surrounds the number in 12%, 5 kg or $4, with # in its place. Empty for other labels.
std::string unit_of(std::string_view label) {
  const std::size_t start = label.find_first_of("+-0123456789");
  const std::size_t end = label.find_last_of("0123456789") + 1;
  if (start >= end || written_number(label.substr(start, end - start)).form == NumberForm::kNone) {
    return {};
  }
  const std::string_view prefix = trimmed(label.substr(0, start));
  if (!prefix.empty() && prefix != "$" && prefix != "€" && prefix != "£") return {};
  return fmt::format("{}#{}", prefix, trimmed(label.substr(end)));
}

std::string remedy_for_word(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower.ends_with("inf") || lower.ends_with("infinity") || lower.ends_with("∞")) {
    return "Give a finite value";
  }
  for (const std::string_view sign : {"<", ">", "≤", "≥"}) {
    if (word.starts_with(sign)) return "Give a value in place of the bound";
  }
  if (word.starts_with('(') || (word.size() > 1 && word.ends_with('-'))) {
    return "Write any minus sign in front";
  }
  return unit_of(word).empty() ? "Correct it" : "Write the number without its unit";
}

}  // namespace

std::vector<double> cuts_of(const ColumnRequest& request) {
  return request.cuts.empty() ? cuts_named_by(request.states) : request.cuts;
}

bool takes_numbers(const ColumnRequest& request) {
  if (request.kind == ColumnKind::kMeasurement || !cuts_of(request).empty()) return true;
  return request.kind == ColumnKind::kEither && request.states.empty() && !request.is_text;
}

ColumnReader::ColumnReader(const ColumnRequest& request, std::span<const std::string> missing,
                           bool is_categorical, char usual_mark)
    : request_(&request),
      missing_(missing),
      labeller_(request, missing, is_categorical),
      cuts_(cuts_of(request)),
      takes_numbers_(takes_numbers(request) &&
                     !(is_categorical && cuts_.empty() && request.kind == ColumnKind::kEither)),
      usual_mark_(usual_mark) {
  if (!cuts_.empty()) check_cuts(request.name, cuts_, request.states.size());
  for (const std::string& spelling : missing) {
    const WrittenNumber number = written_number(trimmed(spelling));
    if (number.form != NumberForm::kNone) missing_values_.push_back(number.value);
    if (spelling == "inf") missing_values_.push_back(HUGE_VAL);
    if (spelling == "-inf") missing_values_.push_back(-HUGE_VAL);
  }
}

ColumnReader::Cell ColumnReader::read(std::string_view label, std::size_t place) {
  if (!takes_numbers_) return {code_of(label, place)};
  label = trimmed(label);
  const WrittenNumber number = written_number(label);
  if (number.form != NumberForm::kNone) {
    if (means_missing(number.value)) return {};
    note(number.form, label, place);
    return {static_cast<Code>(number.form), number.value};
  }
  if (std::ranges::count(request_->states, label) > 0) return {code_of(label, place)};
  if (label.empty() || label == "NA" || std::ranges::count(missing_, label) > 0) return {};
  const bool is_gap = is_usual_gap(lower_case(label));
  if (!is_gap) note(NumberForm::kNone, label, place);
  if (is_gap && !gap_.is_seen) gap_ = {std::string(label), place, true};
  if (has_values()) return {};
  if (gap_.is_seen) code_of(gap_.text, gap_.place);  // The labeller refuses it.
  return {code_of(label, place)};
}

Code ColumnReader::code_of(std::string_view label, std::size_t place) {
  try {
    return labeller_.code_of(label);
  } catch (const InputError& error) {
    throw CellError(place, error.what());
  }
}

const ColumnReader::Sighting* ColumnReader::first_of(
    std::initializer_list<NumberForm> forms) const {
  const auto* const form = std::ranges::find_if(forms, [&](NumberForm each) { return has(each); });
  return form == forms.end() ? nullptr : &first(*form);
}

const ColumnReader::Sighting* ColumnReader::any_number() const {
  const auto numbers = std::span(firsts_).subspan(1);
  const auto found = std::ranges::find_if(numbers, &Sighting::is_seen);
  return found == numbers.end() ? nullptr : &*found;
}

void ColumnReader::note(NumberForm form, std::string_view label, std::size_t place) {
  using enum NumberForm;
  if (has(form)) return;
  firsts_[static_cast<std::size_t>(form)] = {std::string(label), place, true};
  const Sighting& word = first(kNone);
  if (word.is_seen && (request_->kind == ColumnKind::kMeasurement || !cuts_.empty())) {
    throw CellError(word.place, fmt::format("{} is not a number. {}, or list it under 'missing'",
                                            quoted_cell(word.text), remedy_for_word(word.text)));
  }
  if (const Sighting* number = any_number(); word.is_seen && number != nullptr) {
    throw CellError(
        word.place,
        fmt::format("{} is not a number, but other cells are, such as {}. {}, list it under "
                    "'missing', or, if these are categories, declare the states in the structure",
                    quoted_cell(word.text), quoted_cell(number->text), remedy_for_word(word.text)));
  }
  const Sighting* pointed = first_of({kPoint, kGroupedByCommas});
  const Sighting* with_comma = first_of({kComma, kGroupedByPoints});
  if (pointed == nullptr || with_comma == nullptr) return;
  throw CellError(place, fmt::format("{} goes with a decimal point, but {} with a decimal comma. "
                                     "Write all the column's numbers in one way",
                                     quoted_cell(pointed->text), quoted_cell(with_comma->text)));
}

const ColumnReader::Sighting* ColumnReader::unexplained(char mark) const {
  using enum NumberForm;
  if (first_of({mark == '.' ? kPoint : kComma, kGroupedByCommas, kGroupedByPoints}) != nullptr) {
    return nullptr;
  }
  return first_of({mark == '.' ? kDoubtfulPoint : kDoubtfulComma});
}

bool ColumnReader::is_settled() const {
  if (!has_values()) return true;
  const bool is_kind_known =
      request_->kind != ColumnKind::kEither || !cuts_.empty() || any_number() != nullptr;
  return is_kind_known && unexplained('.') == nullptr && unexplained(',') == nullptr;
}

void ColumnReader::require_known_marks() const {
  using enum NumberForm;
  for (const char mark : {usual_mark_ == '.' ? ',' : '.', usual_mark_}) {
    const Sighting* doubtful = unexplained(mark);
    const Sighting* rival =
        mark == '.' ? first_of({kComma, kDoubtfulComma}) : first_of({kPoint, kDoubtfulPoint});
    if (doubtful == nullptr || (mark == usual_mark_ && rival == nullptr)) continue;
    throw CellError(
        doubtful->place,
        fmt::format("the {0} in '{1}' may stand before decimals or between thousands, and {2}. "
                    "Remove any thousands separators, or write it as {1}0",
                    mark == '.' ? "point" : "comma", doubtful->text,
                    rival != nullptr ? fmt::format("'{}' has the other mark", rival->text)
                                     : "no other cell of the column shows which"));
  }
}

void ColumnReader::refuse_units(std::span<const std::string> states) const {
  const Sighting& word = first(NumberForm::kNone);
  const std::string unit = unit_of(word.text);
  if (unit.empty() || std::ranges::count(states, unit, unit_of) < std::ssize(states)) return;
  throw CellError(word.place,
                  fmt::format("cells such as {} may be measurements or categories. Write the "
                              "numbers alone, with no unit, or declare the states in the structure",
                              quoted_cell(word.text)));
}

Coding ColumnReader::finish(double observations) const {
  if (has_values()) require_known_marks();
  if (has_values() && cuts_.empty())
    return {.states = {}, .final_codes = {}, .is_measurement = true};
  if (has(NumberForm::kNone)) refuse_units(labeller_.states());
  Coding coding = labeller_.finish(observations);
  coding.cuts = cuts_;
  return coding;
}

void ColumnReader::complete(std::vector<Code>& codes, std::vector<double>& values) const {
  using enum NumberForm;
  if (!has_values()) return values.clear();
  if (first_of({kGroupedByCommas, kGroupedByPoints}) != nullptr) {
    const auto thousands =
        static_cast<Code>(has(kGroupedByCommas) ? kDoubtfulComma : kDoubtfulPoint);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (codes[i] == thousands) values[i] = std::round(1000 * values[i]);
    }
  }
  if (cuts_.empty()) return codes.clear();
  assign_bins(values, cuts_, codes);
  values.clear();
}

}  // namespace hyperdo
