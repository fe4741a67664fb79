#include "view/csv_text.hpp"

#include "io/csv_formula.hpp"
#include "io/disk.hpp"

namespace hyperdo::view {

std::string csv_text(std::string_view text) {
  const std::string guard = needs_formula_guard(text) ? "'" : "";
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
