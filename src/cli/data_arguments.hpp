#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "hyperdo/io/csv.hpp"

namespace hyperdo::cli {

inline constexpr std::string_view kDataHelp =
    "A CSV or TSV file, gzipped or not, with a column for each variable";

/// The options that say how to read a table, as typed. The verb declares DATA itself.
struct DataArguments {
  /// Binds the members below, so this must outlive the parsing.
  void add_to(Arguments& arguments);
  CsvOptions csv_options() const;
  DataSource source(const std::string& path) const;

  std::optional<std::string> weight;
  std::optional<std::string> intervened;
  std::optional<std::string> separator;
  std::optional<std::string> encoding;
  std::vector<std::string> missing;
};

/// Throws InputError if writing `output` would replace the file `input`, under any name.
void require_other_file(const std::string& output, const std::string& input);

}  // namespace hyperdo::cli
