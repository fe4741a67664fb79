#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/view/predictions.hpp"

namespace hyperdo::view {

/// A cell of CSV. Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csv_text(std::string_view text);

/// Writes the lines to a file, whole or not at all, and gzipped if its name ends in ".gz".
void save_lines(const std::filesystem::path& path,
                const std::function<void(const LineSink&)>& produce, const Progress& progress);

}  // namespace hyperdo::view
