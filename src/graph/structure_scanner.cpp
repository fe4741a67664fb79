#include "graph/structure_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <charconv>
#include <memory>

#include "core/place.hpp"

namespace hyperdo {
namespace {

namespace utf = boost::nowide::utf;

struct Character {
  utf::code_point code;
  std::size_t length;
};

Character first_character(std::string_view text) {
  const auto* end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  return {code, static_cast<std::size_t>(end - text.begin())};
}

constexpr bool within(utf::code_point code, char32_t first, char32_t last) {
  return code >= first && code <= last;
}

/// Typeset spaces, dashes, quotes and arrows are left out, so that "a→b" is not one vertex.
constexpr bool is_name_character(utf::code_point code) {
  return within(code, 'a', 'z') || within(code, 'A', 'Z') || within(code, '0', '9') ||
         code == '_' || code == '.' || within(code, 0xA1, 0x1FFF) || within(code, 0x2070, 0x218F) ||
         within(code, 0x3005, 0xFDFF) || within(code, 0xFF21, 0x10FFFF);
}

/// The length of the bare name that `text` starts with. Only a number may start with a minus.
std::size_t bare_length(std::string_view text) {
  const bool is_negative =
      text.size() > 1 && text[0] == '-' && (text[1] == '.' || (text[1] >= '0' && text[1] <= '9'));
  std::size_t length = is_negative ? 1 : 0;
  while (length < text.size()) {
    const Character next = first_character(text.substr(length));
    if (!is_name_character(next.code)) break;
    length += next.length;
  }
  return length;
}

std::size_t sign_length(std::string_view text) {
  constexpr std::array<std::string_view, 5> kSigns{"<->", "->", "<-", "--", "=>"};
  for (const std::string_view sign : kSigns) {
    if (text.starts_with(sign)) return sign.size();
  }
  return text.empty() ? 0 : first_character(text).length;
}

/// Undoes \", \\ and \x00 to \x7f. Any other backslash stands for itself.
std::string unescaped(std::string_view text) {
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    std::uint8_t code = 0;
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) {
      name += text[++i];
    } else if (rest.starts_with("\\x") && rest.size() >= 4 &&
               std::from_chars(&rest[2], &rest[2] + 2, code, 16).ptr == &rest[2] + 2 &&
               code < 0x80) {
      name += static_cast<char>(code);
      i += 3;
    } else {
      name += text[i];
    }
  }
  return name;
}

}  // namespace

bool is_bare_name(std::string_view name) {
  return !name.empty() && bare_length(name) == name.size();
}

bool is_dagitty_file(std::string_view name) {
  return boost::algorithm::iends_with(name, ".dagitty") ||
         boost::algorithm::iends_with(name, ".dagitty.gz");
}

StructureScanner::StructureScanner(std::string_view text, std::string_view source,
                                   const Progress& progress)
    : text_(without_byte_order_mark(text)),
      source_(source),
      rest_(text_),
      reporter_(progress, "parsing") {
  for (std::string_view rest = text_; !rest.empty();) {
    const Character next = first_character(rest);
    if (next.code == 0 || next.code == utf::illegal || next.code == utf::incomplete) {
      fail(rest, "this is not UTF-8 text; save it as UTF-8");
    }
    rest.remove_prefix(next.length);
  }
  advance();
}

void StructureScanner::skip_spaces() {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  while (!rest_.empty()) {
    const char next = rest_.front();
    const bool is_break = next == '\n' || next == '\r' || next == ';';
    if (next == ' ' || next == '\t' || (is_break && ignores_breaks_)) {
      rest_.remove_prefix(1);
    } else if (next == '#') {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (rest_.starts_with(kNoBreakSpace)) {
      rest_.remove_prefix(kNoBreakSpace.size());
    } else {
      return;
    }
  }
}

std::size_t StructureScanner::quoted_length() const {
  for (std::size_t i = 1; i < rest_.size() && rest_[i] != '\n' && rest_[i] != '\r'; ++i) {
    if (rest_[i] == '"') return i + 1;
    if (rest_[i] == '\\') ++i;
  }
  fail(rest_, "this quote is not closed on its line; add the closing \"");
}

void StructureScanner::advance() {
  constexpr std::uint32_t kTokensPerReport = 1U << 14U;
  if (++token_count_ % kTokensPerReport == 0) {
    reporter_.report(1 - static_cast<double>(rest_.size()) / static_cast<double>(text_.size()));
  }
  skip_spaces();
  std::size_t length = rest_.starts_with('"') ? quoted_length() : bare_length(rest_);
  // A minus that touches the token before it, as in "x-1", does not start a number.
  if (rest_.starts_with('-') && (is_name_ || token_.ends_with('-')) &&
      token_.data() + token_.size() == rest_.data()) {
    length = 0;
  }
  is_name_ = length > 0;
  token_ = rest_.substr(0, is_name_ ? length : sign_length(rest_));
  rest_.remove_prefix(token_.size());
}

bool StructureScanner::take(std::string_view sign) {
  if (token_ != sign) return false;
  advance();
  return true;
}

std::string StructureScanner::take_name() {
  if (!is_name_) expected("a name");
  std::string name =
      token_.front() == '"' ? unescaped(token_.substr(1, token_.size() - 2)) : std::string(token_);
  advance();
  return name;
}

void StructureScanner::ignore_breaks() {
  ignores_breaks_ = true;
  if (at_break()) advance();
}

void StructureScanner::expected(std::string_view what) const {
  std::string found = fmt::format("{:?}", token_);
  if (token_.empty()) found = "the end of the text";
  if (at_break()) found = "the end of the statement";
  if (is_name_) found = "another name";
  const bool suggests_quotes = !token_.empty() && !at_break();
  fail(token_,
       fmt::format("expected {}, but found {}{}", what, found,
                   suggests_quotes ? "; a name with spaces or signs goes in double quotes" : ""));
}

std::string StructureScanner::located(std::string_view where, std::string_view message) const {
  return fmt::format("{}:{}: {}", source_, line_and_column(text_, std::to_address(where.begin())),
                     message);
}

}  // namespace hyperdo
