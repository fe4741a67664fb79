#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/data/source.hpp"

namespace hyperdo {

struct CsvOptions {
  /// By default a tab, semicolon, comma or bar, whichever fits the first rows.
  std::optional<char> separator = {};
  /// A name that iconv knows. By default UTF-8.
  std::optional<std::string> encoding = {};
  /// Spellings of a missing cell, beside the empty one and NA.
  std::vector<std::string> missing = {};
};

/// A CSV or TSV file, gzipped or not, which each call streams anew; so a pipe serves one call.
DataSource csv_source(std::filesystem::path path, CsvOptions options = {});

/// The names in the header, without the unnamed columns. It uses up a pipe.
std::vector<std::string> csv_columns(const std::filesystem::path& path,
                                     const CsvOptions& options = {});

}  // namespace hyperdo
