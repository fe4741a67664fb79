#include "data/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

// The most states that a column may have without a declaration.
constexpr std::size_t kMostFractions = 20;
constexpr std::size_t kMostWholeNumbers = 50;
constexpr std::size_t kMostWords = 1000;

/// What other programs write for a missing cell, in lower case.
constexpr std::array<std::string_view, 10> kDoubtfulLabels = {"na",   "n/a",  "#n/a", "<na>", "nan",
                                                              "-nan", "null", "\\n",  "?",    "."};

bool may_mean_missing(std::string_view lower) {
  const bool is_spreadsheet_error =
      lower.starts_with('#') && (lower.ends_with('!') || lower.ends_with('?'));
  return is_spreadsheet_error || is_usual_gap(lower);
}

/// What tells apart two labels that would be one state.
std::string_view slight_difference(std::string_view a, std::string_view b) {
  if (lower_case(a) != lower_case(b)) return "a full stop";
  if (normal_form(a) != normal_form(b)) return "letter case";
  return "Unicode form, as with separate accents, full-width or invisible characters";
}

[[noreturn]] void refuse_as_categories(const ColumnRequest& column, std::string_view amount,
                                       std::span<const std::string> states) {
  // Where numbers would have been taken as measurements, these cells are words.
  const std::string_view guess =
      column.kind == ColumnKind::kEither
          ? "ids or free text. Leave it out, or group its values"
          : "measurements or ids. Take measurements as they are with --family gaussian, or group "
            "them with --bins (family= and bins= in Python)";
  throw InputError(fmt::format(
      "it has {} distinct values, such as {} and {}, so it looks like {}. Otherwise declare its "
      "states in the structure, as in '{}: a, b'",
      amount, quoted_cell(states.front()), quoted_cell(states.back()), guess, column.name));
}

}  // namespace

Labeller::Labeller(const ColumnRequest& request, std::span<const std::string> missing,
                   bool is_categorical)
    : request_(&request), missing_(missing), is_categorical_(is_categorical) {
  if (request.states.size() > kMissingCode) {
    throw LimitError(fmt::format("'{}' has more than {} states, the limit for a column of data",
                                 request.name, kMissingCode));
  }
  for (const std::string& state : request.states) {
    const auto code = static_cast<Code>(states_.insert(state).first);
    if (keys_.insert(plain_spelling(state)).second) key_codes_.push_back(code);
  }
}

Code Labeller::code_of(std::string_view label) {
  if (const auto known = states_.find(label)) return static_cast<Code>(*known);
  label = trimmed(label);
  if (const auto known = states_.find(label)) return static_cast<Code>(*known);
  const std::string state = request_->is_text ? std::string(label) : plain_spelling(label);
  const bool is_declared = !request_->states.empty();
  if (is_declared) {
    if (const auto key = keys_.find(state)) return key_codes_[*key];
  }
  const auto spells = [&](const std::string& other) { return plain_spelling(other) == state; };
  if (label.empty() || label == "NA" || std::ranges::any_of(missing_, spells)) return kMissingCode;
  if (is_declared) {
    const auto alike = std::ranges::find(states_.all(), normal_form(label), normal_form);
    const std::string hint =
        alike == states_.all().end()
            ? suggestion(label, states_.all())
            : fmt::format(". It differs from {} only in {}.", quoted_cell(*alike),
                          slight_difference(*alike, label));
    throw InputError(fmt::format(
        "{} is not one of its states ({}){} Correct the cell, add the state, or list it under "
        "'missing'",
        quoted_cell(label), listed(states_.all()), hint.empty() ? "." : hint));
  }
  const auto known = states_.find(state);
  return known ? static_cast<Code>(*known) : add_state(state);
}

Code Labeller::add_state(const std::string& state) {
  const std::size_t most = request_->is_text || is_categorical_ ? kMissingCode : kMostWords;
  if (states_.size() == most) {
    refuse_as_categories(*request_, fmt::format("over {}", most), states_.all());
  }
  if (!request_->is_text) {
    std::string key = lower_case(state);
    if (may_mean_missing(key)) {
      throw InputError(fmt::format(
          "'{0}' may be a state or a missing cell. List it under 'missing', or declare the states "
          "in the structure, as in '{1}: a, b, \"{0}\"'",
          state, request_->name));
    }
    if (key == "total" || key == "grand total") {
      throw InputError(fmt::format(
          "'{}' may mark a row of totals, which would count the data twice. Remove the row, or "
          "declare the states in the structure",
          state));
    }
    if (key.ends_with('.')) key.pop_back();
    if (const auto [other, is_new] = keys_.insert(key); !is_new) {
      throw InputError(
          fmt::format("{} and {} differ only in {}. Spell them alike, or declare both as states in "
                      "the structure",
                      quoted_cell(states_[other]), quoted_cell(state),
                      slight_difference(states_[other], state)));
    }
  }
  return static_cast<Code>(states_.insert(state).first);
}

Coding Labeller::finish(double observations) const {
  const std::size_t size = states_.size();
  std::vector<Code> order(size);
  std::iota(order.begin(), order.end(), 0);
  if (!request_->states.empty() || is_categorical_) {
    return {{states_.all().begin(), states_.all().end()}, order};
  }
  std::vector<double> values;  // Infinite for words, which so follow the numbers.
  for (const std::string& state : states_.all()) {
    values.push_back(number_in(state).value_or(HUGE_VAL));
  }
  std::ranges::sort(order, [&](Code a, Code b) {
    return values[a] != values[b] ? values[a] < values[b] : states_[a] < states_[b];
  });
  Coding coding{{}, std::vector<Code>(size)};
  for (const Code code : order) {
    coding.final_codes[code] = static_cast<Code>(coding.states.size());
    coding.states.push_back(states_[code]);
  }
  if (request_->is_text) return coding;

  const std::size_t numbers = size - std::ranges::count(values, HUGE_VAL);
  const bool has_fractions =
      std::ranges::any_of(values, [](double value) { return value != std::floor(value); });
  if (numbers > (has_fractions ? kMostFractions : kMostWholeNumbers) ||
      static_cast<double>(size) > 10 + observations / 3) {
    refuse_as_categories(*request_, std::to_string(size), coding.states);
  }
  for (const std::string& state : coding.states) {
    if (!is_doubtful_number(state)) continue;
    const std::size_t comma = state.find(',');
    for (const char* mark : {"", "."}) {
      const std::string twin = plain_spelling(std::string(state).replace(comma, 1, mark));
      if (!states_.find(twin)) continue;
      throw InputError(fmt::format(
          "'{}' and '{}' may be the same number. Spell them alike, or declare both as states in "
          "the structure",
          state, twin));
    }
  }
  return coding;
}

bool is_usual_gap(std::string_view lower) {
  return std::ranges::find(kDoubtfulLabels, lower) != kDoubtfulLabels.end();
}

std::string id_of(std::string_view label, std::span<const std::string> missing) {
  label = trimmed(label);
  std::string plain = plain_spelling(label);
  const auto spells = [&](const std::string& other) { return plain_spelling(other) == plain; };
  if (label == "NA" || std::ranges::any_of(missing, spells)) return {};
  if (plain.find('.') != std::string::npos) return std::string(label);
  return plain;
}

double checked_weight(double weight) {
  if (weight >= 0 && std::isfinite(weight)) return weight;
  throw InputError(fmt::format("the weight is {}; give each row a number that is 0 or more",
                               std::isnan(weight) ? "missing" : fmt::format("{}", weight)));
}

std::string doubtful_weight(std::string_view cell) {
  return fmt::format(
      "the weight '{0}' may have decimals or thousands. Remove any thousands separators, or "
      "write it as {0}0",
      cell);
}

double weight_of(std::string_view cell) {
  cell = trimmed(cell);
  if (const auto number = number_in(cell)) return checked_weight(*number);
  if (cell.empty() || cell == "NA") return checked_weight(NAN);
  throw InputError(
      fmt::format("the weight {} is not a number; write it as in 1200 or 0.5", quoted_cell(cell)));
}

}  // namespace hyperdo
