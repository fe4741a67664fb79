#include "cli/data_arguments.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {

void DataArguments::add_to(Arguments& arguments) {
  arguments.add("--weight COLUMN", &weight, "A column of counts, one for each row");
  arguments.add("--intervened COLUMN", &intervened,
                "A column that names the variables set in each row");
  add_spelling_to(arguments);
}

void DataArguments::add_spelling_to(Arguments& arguments) {
  arguments.add("--separator CHARACTER", &separator,
                "Such as ';' or tab (default: what fits the first rows)");
  arguments.add("--encoding NAME", &encoding, "Such as windows-1252 or UTF-16 (default: UTF-8)");
  arguments.add("--missing TEXT", &missing, "A missing cell, beside an empty one and NA; repeats");
}

CsvOptions DataArguments::csv_options() const {
  CsvOptions options{.encoding = encoding, .missing = missing};
  if (!separator) return options;
  const bool is_tab = separator == "tab" || separator == "\\t";
  if (!is_tab && separator->size() != 1) {
    throw InputError(fmt::format("--separator {}: write one character, or tab", *separator));
  }
  options.separator = is_tab ? '\t' : separator->front();
  return options;
}

DataSource DataArguments::source(const std::string& path) const {
  return csv_source(path, csv_options());
}

void require_other_file(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (!std::filesystem::equivalent(output, input, absent)) return;
  throw InputError(
      fmt::format("{} is an input, which would be lost; write to another file", output));
}

void save_fitted(const Model& model, const std::string& path) {
  Saved saved{model, path, {}};
  with_clean_stop([&](const Progress& progress) { saved.notices = save(model, path, progress); });
  for (const std::string& notice : saved.notices) report("note", notice);
  print_to_error(to_text(saved));
}

}  // namespace hyperdo::cli
