#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "hyperdo/io/csv.hpp"
#include "hyperdo/model/family.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo::cli {

inline constexpr std::string_view kDataHelp =
    "A CSV or TSV file, gzipped or not, with a column for each variable";

/// The options that say how to read a table, as typed. The verb declares DATA itself.
struct DataArguments {
  /// Binds the members below, so this must outlive the parsing.
  void add_to(Arguments& arguments);
  /// Only the options on how the file is written.
  void add_spelling_to(Arguments& arguments);
  void add_bins_to(Arguments& arguments);
  /// --family, for a verb that has no model to say which columns are measurements.
  void add_family_to(Arguments& arguments);
  Family family() const;
  CsvOptions csv_options() const;
  /// With --bins applied.
  DataSource source(const std::string& path) const;

  std::optional<std::string> weight;
  std::optional<std::string> intervened;
  std::optional<std::string> separator;
  std::optional<std::string> encoding;
  std::vector<std::string> missing;
  std::vector<std::string> bins;
  std::optional<std::string> family_name;
};

/// Throws InputError if writing `output` would replace the file `input`, under any name.
void require_other_file(const std::string& output, const std::string& input);

/// Writes the model, and says so on standard error.
void save_fitted(const Model& model, const std::string& path);

}  // namespace hyperdo::cli
