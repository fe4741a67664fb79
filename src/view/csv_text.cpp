#include "view/csv_text.hpp"

#include <charconv>
#include <cmath>

#include "io/disk.hpp"

namespace hyperdo::view {
namespace {

/// Signed numbers, and bare signs such as a test's "+" and "-", are no formulas.
bool could_be_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  if (text[start] != '+' && text[start] != '-') return false;
  if (text.find_first_not_of("+-") == std::string_view::npos) return false;
  double number = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + start + 1, end, number);
  return read.ptr != end || !std::isfinite(number);
}

}  // namespace

std::string csv_text(std::string_view text) {
  const std::string guard = could_be_formula(text) ? "'" : "";
  const bool is_padded = text.starts_with(' ') || text.ends_with(' ');
  if (!is_padded && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) {
    return guard + std::string(text);
  }
  std::string quoted = '"' + guard;
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void save_lines(const std::filesystem::path& path,
                const std::function<void(const LineSink&)>& produce, const Progress& progress) {
  const auto produce_bytes = [&](const ByteSink& write) {
    produce([&](std::string_view lines) {
      write(lines);
      write("\n");
    });
  };
  write_file(path, produce_bytes, path.extension() == ".gz", progress);
}

}  // namespace hyperdo::view
