#include "io/bif_scanner.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "io/escapes.hpp"

namespace hyperdo {
namespace {

enum class Kind : std::uint8_t { kLetter, kBlank, kMark, kSlash };

constexpr auto kKinds = [] {
  std::array<Kind, 256> kinds{};
  for (const unsigned char c : std::string_view(" \t\n\v\f\r,")) kinds[c] = Kind::kBlank;
  for (const unsigned char c : std::string_view("{}()[];|\"")) kinds[c] = Kind::kMark;
  kinds['/'] = Kind::kSlash;  // A letter, unless it starts a comment.
  return kinds;
}();

Kind kind_of(char c) { return kKinds[static_cast<unsigned char>(c)]; }

}  // namespace

bool BifScanner::at_comment(const char* place) const {
  return *place == '/' && place + 1 != source_.end() && (place[1] == '/' || place[1] == '*');
}

void BifScanner::skip_comment() {
  if (cursor_[1] == '/') {
    cursor_ = std::find_if(cursor_, source_.end(), is_line_end);
    return;
  }
  const std::size_t close = source_.text().find("*/", cursor_ + 2 - source_.begin());
  if (close == std::string_view::npos) source_.fail(cursor_, "this comment has no closing */");
  cursor_ = source_.begin() + close + 2;
}

const char* BifScanner::place() {
  for (const char* end = source_.end();; skip_comment()) {
    const char* c = cursor_;
    while (c != end && kind_of(*c) == Kind::kBlank) ++c;
    cursor_ = c;
    if (c == end || !at_comment(c)) return c;
  }
}

bool BifScanner::accept(char mark) {
  if (peek() != mark) return false;
  ++cursor_;
  return true;
}

void BifScanner::expect(char mark) {
  if (accept(mark)) return;
  const std::string_view found = word();
  source_.fail(place_of(found), "expected '{}' but found {}", mark, shown(found));
}

std::string_view BifScanner::word() {
  const char* start = place();
  const char* end = source_.end();
  source_.reached(start);
  const char* c = start;
  while (c != end && (kind_of(*c) == Kind::kLetter || (*c == '/' && !at_comment(c)))) ++c;
  cursor_ = c == start && c != end ? c + 1 : c;
  return {start, cursor_};
}

bool BifScanner::at_name() {
  const char next = peek();
  return next == '"' || (next != '\0' && kind_of(next) != Kind::kMark);
}

std::string_view BifScanner::name() {
  if (!at_name()) {
    const std::string_view found = word();
    source_.fail(place_of(found), "expected a name but found {}", shown(found));
  }
  if (*cursor_ != '"') return word();
  const char* close = closing_quote(cursor_, source_.end(), true);
  if (close == nullptr) source_.fail(cursor_, "this name has no closing quote on its line");
  unescape({cursor_ + 1, close}, unescaped_);
  cursor_ = close + 1;
  return unescaped_;
}

void BifScanner::entries(std::vector<double>& values) {
  while (place() != source_.end() && kind_of(*cursor_) != Kind::kMark) {
    values.push_back(source_.entry(cursor_, [this](const char& c) {
      return kind_of(c) == Kind::kSlash ? at_comment(&c) : kind_of(c) != Kind::kLetter;
    }));
  }
  expect(';');
}

void BifScanner::skip_property() {
  const char* start = cursor_;
  const char* first = std::find_if_not(start, source_.end(), is_space);
  // In free text a quote may mean inches or have no partner, so one after a digit opens no string,
  // and only one that starts the text can span lines.
  bool quotes_pair = true;
  for (; cursor_ != source_.end() && *cursor_ != ';'; ++cursor_) {
    if (*cursor_ != '"' || !quotes_pair || is_digit(cursor_[-1])) continue;
    const char* close = closing_quote(cursor_, source_.end(), cursor_ != first);
    quotes_pair = close != nullptr;
    if (quotes_pair) cursor_ = close;
  }
  if (cursor_ == source_.end()) source_.fail(start, "this property has no closing ';'");
  ++cursor_;
}

void BifScanner::skip_block() {
  for (bool starts_statement = true; peek() != '}' && peek() != '{' && peek() != '\0';) {
    const std::string_view token = peek() == '"' ? (name(), "") : word();
    if (starts_statement && is_keyword(token, "property")) {
      skip_property();
    } else {
      starts_statement = token == ";";
    }
  }
  expect('}');
}

std::string bif_token(std::string_view name) {
  constexpr std::array kKeywords{"network", "variable", "probability", "property",
                                 "type",    "discrete", "default",     "table"};
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '-' || c == '.';
  };
  if (std::ranges::all_of(name, is_plain) && std::ranges::count(kKeywords, name) == 0) {
    return std::string(name);
  }
  return in_quotes(name);
}

}  // namespace hyperdo
