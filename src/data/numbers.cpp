#include "data/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "data/spelling.hpp"

namespace hyperdo {
namespace {

/// Any so many digits fit in a word.
constexpr std::size_t kWordDigits = 19;
constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, kWordDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

/// Appends up to eight digits to `number` with no branch. Returns false if they are not all digits.
inline bool add_word_of_digits(const char* padded, std::size_t count, std::uint64_t& number) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  std::uint64_t word = 0;
  std::memcpy(&word, padded, sizeof word);
  word = (word ^ ('0' * kOnes)) << (32 - 4 * count) << (32 - 4 * count);
  const std::uint64_t others = (word | (word + 0x76 * kOnes)) & (0x80 * kOnes);
  word = ((word * (1 + (10U << 8U))) >> 8U) & 0x00FF00FF00FF00FFU;
  word = ((word * (1 + (100U << 16U))) >> 16U) & 0x0000FFFF0000FFFFU;
  number = number * kPowersOfTen[count] + ((word * (1 + (10000ULL << 32U))) >> 32U);
  return others == 0;
}

/// Completes a number from its whole `digits`, of which there are `whole`. The quotient of exact
/// numbers is correctly rounded. Returns false for other text, and where rounding may err.
inline bool add_decimals(std::uint64_t digits, std::size_t whole, std::string_view decimals,
                         double& value) {
  constexpr std::size_t kDoubleDigits = 15;
  const std::size_t size = decimals.size();
  const char* const first = decimals.data();
  if (whole + size > kWordDigits) return false;
  const std::size_t head = std::min<std::size_t>(size, 8);
  if (!add_word_of_digits(first, head, digits)) return false;
  if (size > 8) {
    const std::size_t middle = std::min<std::size_t>(size, 16);
    if (!add_word_of_digits(first + 8, middle - 8, digits) ||
        !add_word_of_digits(first + middle, size - middle, digits)) {
      return false;
    }
  }
  if (whole + size <= kDoubleDigits) {
    const auto power = static_cast<std::int64_t>(kPowersOfTen[size]);
    value = static_cast<double>(static_cast<std::int64_t>(digits)) / static_cast<double>(power);
    return true;
  }
  const long double quotient =
      static_cast<long double>(digits) / static_cast<long double>(kPowersOfTen[size]);
  value = static_cast<double>(quotient);
  // A second rounding errs only from halfway between two doubles. The bits that it drops are these
  // in the x87's format; with any other, the caller takes the long way.
  std::uint64_t mantissa = 0;
  std::memcpy(&mantissa, &quotient, sizeof mantissa);
  return std::numeric_limits<long double>::digits == 64 && (mantissa & 0x7FFU) != 0x400;
}

/// For exponents and very many digits. NaN if it is no number.
[[gnu::noinline]] double any_length_value(std::string_view text) {
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  double value = 0;
  const char* const last = pointed.data() + pointed.size();
  const auto [end, error] = std::from_chars(pointed.data(), last, value);
  return error == std::errc() && end == last ? value : NAN;
}

WrittenNumber unpadded_number(std::string text) {
  const std::size_t size = text.size();
  return ungrouped_number({text.append(kNumberPadding, ' ').data(), size});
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
  WrittenNumber number = unpadded_number(plain);
  if (number.form != NumberForm::kNone) return number;
  const char separator = remove_groups(plain);
  if (separator != 0) number = unpadded_number(plain);
  if (number.form == NumberForm::kNone) return {};
  if (separator == ',') number.form = NumberForm::kGroupedByCommas;
  if (separator == '.') number.form = NumberForm::kGroupedByPoints;
  return number;
}

}  // namespace

WrittenNumber ungrouped_number(std::string_view text) {
  if (text.empty()) return {};
  // Signs come at random, so they take no branch.
  const auto is_negative = static_cast<std::size_t>(text[0] == '-');
  text.remove_prefix(is_negative | static_cast<std::size_t>(text[0] == '+'));
  std::uint64_t digits = 0;
  std::size_t whole = 0;
  for (; whole < text.size() && is_decimal_digit(text[whole]); ++whole) {
    digits = 10 * digits + static_cast<unsigned>(text[whole] - '0');
  }
  const bool has_comma = whole < text.size() && text[whole] == ',';
  const bool has_mark = has_comma || (whole < text.size() && text[whole] == '.');
  if (whole == 0 && (!has_mark || text.size() == 1)) return {};
  const std::string_view rest = text.substr(whole + (has_mark ? 1 : 0));
  WrittenNumber number{0, NumberForm::kWhole};
  if (has_mark) number.form = has_comma ? NumberForm::kComma : NumberForm::kPoint;
  if (!add_decimals(digits, whole, rest, number.value)) {
    number.value = any_length_value(text);
    if (std::isnan(number.value)) return {};
  } else if (rest.size() == 3 && whole >= 1 && whole <= 3 && text[0] != '0') {
    number.form = has_comma ? NumberForm::kDoubtfulComma : NumberForm::kDoubtfulPoint;
  }
  number.value =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(number.value) | is_negative << 63U);
  return number;
}

WrittenNumber written_number(std::string_view text) {
  const WrittenNumber number = unpadded_number(std::string(text));
  return number.form != NumberForm::kNone || text.empty() ? number : unusual_number(text);
}

}  // namespace hyperdo
