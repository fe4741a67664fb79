#include "data/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace hyperdo {
namespace {

bool is_all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

std::string unicode_mapped(std::string_view text, int options) {
  options |= UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE;
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<char, decltype(&std::free)> owner(reinterpret_cast<char*>(bytes),
                                                          std::free);
  return std::string(size < 0 ? text : trimmed({owner.get(), static_cast<std::size_t>(size)}));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

std::string normal_form(std::string_view text) { return unicode_mapped(text, 0); }

std::string lower_case(std::string_view text) {
  // Finding a header folds thousands of cells, and numbers have no case.
  if (text.find_first_not_of("0123456789.,;+-") == std::string_view::npos) return std::string(text);
  return unicode_mapped(text, UTF8PROC_CASEFOLD);
}

std::string quoted_cell(std::string_view text) {
  std::size_t end = std::min<std::size_t>(text.size(), 60);
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;  // Within a character.
  return std::string("'").append(text.substr(0, end)).append(end < text.size() ? "...'" : "'");
}

std::optional<double> number_in(std::string_view text) {
  std::string pointed;
  if (text.find(',') != std::string_view::npos) {
    pointed = text;
    std::ranges::replace(pointed, ',', '.');
    text = pointed;
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const first = text.data();
  const char* const last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return {};
  return value;
}

bool is_doubtful_number(std::string_view text, char mark) {
  text = without_sign(text);
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text[0] != '0' &&
         is_all_digits(text.substr(0, at)) && is_all_digits(text.substr(at + 1));
}

std::string plain_spelling(std::string_view text) {
  const std::optional<double> value = number_in(text);
  if (!value || is_doubtful_number(text)) return std::string(text);
  const std::string_view digits = without_sign(text);
  const std::size_t mark = std::min(digits.find_first_of(".,eE"), digits.size());
  if (mark > 1 && digits[0] == '0') return std::string(text);
  if (*value == 0 && digits.find_first_of("eE") == std::string_view::npos) return "0";
  if (const std::size_t e = digits.find_first_of("eE"); e != std::string_view::npos) {
    if (is_all_digits(digits.substr(e + 1))) return std::string(text);
    std::array<char, 400> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), *value,
                                         std::chars_format::fixed)
                               .ptr};
  }
  // By its digits, since a long id has more than a double holds.
  std::string plain = *value < 0 ? "-" : "";
  plain += mark == 0 ? "0" : digits.substr(0, mark);
  const std::size_t last = digits.find_last_not_of('0');
  if (last > mark) plain.append(".").append(digits.substr(mark + 1, last - mark));
  return plain;
}

}  // namespace hyperdo
