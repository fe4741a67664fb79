#include "io/net_scanner.hpp"

#include <algorithm>
#include <array>

#include "hyperdo/io/limits.hpp"
#include "io/escapes.hpp"

namespace hyperdo {
namespace {

constexpr auto kEndsNetWord = [] {
  std::array<bool, 256> ends{};
  for (const unsigned char c : std::string_view(" \t\n\v\f\r%{}();|=:\"")) ends[c] = true;
  return ends;
}();

bool ends_net_word(char c) { return kEndsNetWord[static_cast<unsigned char>(c)]; }

}  // namespace

const char* NetScanner::place() {
  const char* end = source_.end();
  while (true) {
    while (cursor_ != end && is_space(*cursor_)) ++cursor_;
    if (cursor_ == end || *cursor_ != '%') return cursor_;
    cursor_ = std::find_if(cursor_, end, [](char c) { return is_line_end(c); });
  }
}

bool NetScanner::accept(char mark) {
  const bool is_next = peek() == mark;
  if (is_next) ++cursor_;
  return is_next;
}

void NetScanner::expect(char mark) {
  if (accept(mark)) return;
  const std::string_view found = token();
  source_.fail(place_of(found), "expected '{}' but found {}; add it, or look for a stray quote",
               mark, shown(found));
}

std::string_view NetScanner::token() {
  const char* start = place();
  source_.reached(start);
  if (peek() == '"') {
    const char* close = closing_quote(start, source_.end(), false);
    if (close == nullptr) source_.fail(start, "this string has no closing quote; add one");
    cursor_ = close + 1;
  } else if (start != source_.end()) {
    cursor_ = std::max(start + 1, std::find_if(start, source_.end(), ends_net_word));
  }
  return {start, cursor_};
}

std::string NetScanner::name() {
  const std::string_view found = token();
  if (found.starts_with('"')) {
    std::string plain;
    unescape(found.substr(1, found.size() - 2), plain);
    return plain;
  }
  if (found.empty() || ends_net_word(found.front()) || found.find(',') != std::string_view::npos) {
    source_.fail(place_of(found), "expected a name but found {}; only spaces go between names",
                 shown(found));
  }
  return std::string(found);
}

bool NetScanner::take_parenthesis(std::size_t& depth) {
  const char next = peek();
  if (next != '(' && (next != ')' || depth == 0)) return false;
  depth = next == '(' ? depth + 1 : depth - 1;
  if (depth > kMaxNesting) {
    source_.fail<LimitError>(cursor_, "lists are nested past the limit of {} here; flatten them",
                             kMaxNesting);
  }
  ++cursor_;
  return true;
}

void NetScanner::end_value(std::size_t depth) {
  if (depth > 0) expect(')');
  expect(';');
}

void NetScanner::entries(std::vector<double>& values) {
  std::size_t depth = 0;
  while (place() != source_.end()) {
    if (!ends_net_word(*cursor_)) {
      values.push_back(source_.entry(cursor_, [](char c) { return ends_net_word(c); }));
    } else if (!take_parenthesis(depth)) {
      break;
    }
  }
  end_value(depth);
}

bool NetScanner::skip_value() {
  std::size_t depth = 0;
  bool has_content = false;
  while (true) {
    if (take_parenthesis(depth)) continue;
    // An equals sign outside a list is that of the next attribute, after a missing semicolon.
    const std::string_view stops = depth == 0 ? ";{})=" : ";{}";
    if (peek() == '\0' || stops.find(peek()) != std::string_view::npos) break;
    token();
    has_content = true;
  }
  end_value(depth);
  return has_content;
}

}  // namespace hyperdo
