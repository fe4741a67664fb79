#include "cli/data_arguments.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/data/bins.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/view/summary.hpp"

namespace hyperdo::cli {
namespace {

void add_bins(Bins& bins, std::string_view word) {
  const std::size_t equals = word.rfind('=');
  const std::string_view amount = trimmed(word.substr(equals + 1));
  const bool is_named = equals != std::string_view::npos;
  const bool is_count =
      !amount.empty() && amount.find_first_not_of("0123456789") == std::string_view::npos;
  if (!is_count && !(is_named && amount.find(',') != std::string_view::npos)) {
    throw InputError(fmt::format(
        "--bins {}: write a number of bins, as in 3 or age=3, or cuts with commas, as in "
        "age=18,65 or, for one cut, 'age=18,'",
        word));
  }
  if (!is_named) {
    if (bins.count) throw InputError("--bins has two counts for all columns; keep one");
    bins.count = parse_count("--bins", amount);
    return;
  }
  ColumnBins& column = bins.columns.emplace_back();
  column.name = trimmed(word.substr(0, equals));
  if (is_count) {
    column.count = parse_count("--bins", amount);
    return;
  }
  std::vector<std::string_view> cuts = comma_separated(amount);
  if (cuts.back().empty()) cuts.pop_back();
  for (const std::string_view cut : cuts) column.cuts.push_back(parse_number("--bins", cut));
}

}  // namespace

void DataArguments::add_to(Arguments& arguments) {
  arguments.add("--weight COLUMN", &weight, "A column of counts, one for each row");
  arguments.add("--intervened COLUMN", &intervened,
                "A column that names the variables set in each row");
  add_bins_to(arguments);
  add_spelling_to(arguments);
}

void DataArguments::add_bins_to(Arguments& arguments) {
  arguments.add("--bins X=BINS", &bins,
                "Bin numbers: 3 or age=3 by quantiles, age=18,65 or 'age=18,' at cuts; repeats");
}

void DataArguments::add_family_to(Arguments& arguments) {
  arguments.add("--family NAME", &family_name,
                "categorical (default), or gaussian to take numbers as measurements");
}

Family DataArguments::family() const {
  return family_name ? family_named(*family_name) : Family::kCategorical;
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
  if (path.find_first_of("<>;") != std::string::npos && is_structure_text(path)) {
    throw InputError(fmt::format("there is no table '{}'; a structure goes before the data", path));
  }
  Bins parsed;
  for (const std::string& word : bins) add_bins(parsed, word);
  return binned(csv_source(path, csv_options()), std::move(parsed));
}

void require_other_file(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (!std::filesystem::equivalent(output, input, absent)) return;
  throw InputError(
      fmt::format("{} is an input, which would be lost; write to another file", output));
}

void save_fitted(const Model& model, const std::string& path) {
  save_and_note([&](const Progress& progress) { return save(model, path, progress); });
  print_to_error(to_text(Saved{model.variable_count(), path, {}}));
}

}  // namespace hyperdo::cli
