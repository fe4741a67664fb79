#include "data/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "data/spelling.hpp"

namespace hyperdo {
namespace {

/// So many digits, and these powers, are exact as doubles, so their quotient is correctly rounded.
constexpr std::size_t kExactDigits = 15;
constexpr std::array<double, kExactDigits + 1> kPowersOfTen = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool parse_whole_text(std::string_view text, double& value) {
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  return error == std::errc() && end == last;
}

bool parse_with_comma(std::string_view text, std::size_t comma, double& value) {
  std::array<char, 64> pointed;
  if (text.size() > pointed.size()) return false;
  std::ranges::copy(text, pointed.begin());
  pointed[comma] = '.';
  return parse_whole_text({pointed.data(), text.size()}, value);
}

/// An ASCII sign, digits, one mark and an exponent. Nearly every cell takes only this path.
WrittenNumber ungrouped_number(std::string_view text) {
  if (text.empty()) return {};
  // Signs come at random, so they take no branch.
  const auto is_negative = static_cast<std::size_t>(text[0] == '-');
  text.remove_prefix(is_negative | static_cast<std::size_t>(text[0] == '+'));
  std::uint64_t digits = 0;
  std::size_t at = 0;
  const auto add_digits = [&] {
    for (; at < text.size() && is_decimal_digit(text[at]); ++at) {
      digits = 10 * digits + static_cast<unsigned>(text[at] - '0');
    }
  };
  add_digits();
  const std::size_t whole = at;
  const bool has_comma = at < text.size() && text[at] == ',';
  const bool has_mark = has_comma || (at < text.size() && text[at] == '.');
  if (whole == 0 && (!has_mark || text.size() == 1)) return {};
  WrittenNumber number{0, NumberForm::kWhole};
  if (has_mark) {
    number.form = has_comma ? NumberForm::kComma : NumberForm::kPoint;
    ++at;
    if (text.size() <= kExactDigits + 1) add_digits();
  }
  if (at == text.size() && whole <= kExactDigits) {
    const std::size_t decimals = has_mark ? at - whole - 1 : 0;
    number.value = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowersOfTen[decimals];
    if (decimals == 3 && whole >= 1 && whole <= 3 && text[0] != '0') {
      number.form = has_comma ? NumberForm::kDoubtfulComma : NumberForm::kDoubtfulPoint;
    }
  } else if (!(has_comma ? parse_with_comma(text, whole, number.value)
                         : parse_whole_text(text, number.value))) {
    return {};
  }
  number.value *= 1 - 2 * static_cast<double>(is_negative);
  return number;
}

/// With ASCII for the other minus signs, spaces and apostrophes.
std::string in_ascii(std::string_view text) {
  std::string ascii = normal_form(text);
  for (const auto& [sign, plain] : {std::pair("−", "-"), {"–", "-"}, {"’", "'"}}) {
    const std::string_view bytes = sign;
    for (std::size_t at = 0; (at = ascii.find(bytes, at)) != std::string::npos;) {
      ascii.replace(at, bytes.size(), plain);
    }
  }
  return ascii;
}

/// Takes out the separators between thousands, and returns which it was, or 0. Commas may also
/// part lakhs, as in 12,34,567.
char remove_groups(std::string& text) {
  const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const auto digits_end = [&](std::size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  std::size_t at = digits_end(start);
  if (at == start || at > start + 3 || at == text.size() || text[start] == '0') return 0;
  const char separator = text[at];
  if (std::string_view(",. '").find(separator) == std::string_view::npos) return 0;
  std::size_t size = 0;
  for (; at < text.size() && text[at] == separator; at += size + 1) {
    size = digits_end(at + 1) - at - 1;
    if (size != 3 && (size != 2 || separator != ',')) return 0;
  }
  if (size != 3 || text.find(separator, at) != std::string::npos) return 0;
  std::erase(text, separator);
  return separator;
}

WrittenNumber unusual_number(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  // Unicode's normal form would make digits of the exponent in 10².
  if (text.size() > kLongest || !is_decimal_digit(text.back())) return {};
  std::string plain = in_ascii(text);
  const auto digit_count = [](std::string_view all) {
    return std::ranges::count_if(all, is_decimal_digit);
  };
  if (digit_count(plain) != digit_count(text)) return {};
  WrittenNumber number = ungrouped_number(plain);
  if (number.form != NumberForm::kNone) return number;
  const char separator = remove_groups(plain);
  if (separator != 0) number = ungrouped_number(plain);
  if (number.form == NumberForm::kNone) return {};
  if (separator == ',') number.form = NumberForm::kGroupedByCommas;
  if (separator == '.') number.form = NumberForm::kGroupedByPoints;
  return number;
}

}  // namespace

WrittenNumber written_number(std::string_view text) {
  const WrittenNumber number = ungrouped_number(text);
  if (number.form != NumberForm::kNone || text.empty()) [[likely]] {
    return number;
  }
  return unusual_number(text);
}

}  // namespace hyperdo
