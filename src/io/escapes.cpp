#include "io/escapes.hpp"

#include <algorithm>

#include "io/source.hpp"

namespace hyperdo {
namespace {

bool is_octal(char c) { return c >= '0' && c <= '7'; }

// A backslash and a character of the first list stand for that of the second.
constexpr std::string_view kEscapes = "\"\\'ntbrf";
constexpr std::string_view kEscaped = "\"\\'\n\t\b\r\f";

}  // namespace

const char* closing_quote(const char* opening, const char* end, bool same_line) {
  for (const char* c = opening + 1; c != end && !(same_line && is_line_end(*c)); ++c) {
    if (*c == '"') return c;
    if (*c == '\\' && c + 1 != end) ++c;
  }
  return nullptr;
}

void unescape(std::string_view text, std::string& plain) {
  plain.clear();
  for (std::size_t i = 0; i < text.size();) {
    char c = text[i++];
    if (c == '\\' && is_octal(text[i])) {
      int code = 0;
      for (const std::size_t stop = std::min(i + 3, text.size()); i < stop && is_octal(text[i]);) {
        code = 8 * code + (text[i++] - '0');
      }
      c = static_cast<char>(code);
    } else if (c == '\\' && kEscapes.find(text[i]) != std::string_view::npos) {
      c = kEscaped[kEscapes.find(text[i++])];
    }
    plain += c;
  }
}

std::string in_quotes(std::string_view text) {
  std::string token = "\"";
  for (const char c : text) {
    if (const std::size_t i = kEscaped.find(c); i != std::string_view::npos && c != '\'') {
      token += {'\\', kEscapes[i]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      token += fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      token += c;
    }
  }
  return token + '"';
}

}  // namespace hyperdo
