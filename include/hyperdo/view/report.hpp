#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "hyperdo/analysis/report.hpp"

namespace hyperdo {

/// Of a larger model, the page draws the part around the outcome and its interventions.
inline constexpr std::size_t kMostReportVertices = 250;

/// A whole page, which asks nothing of any network. It runs Graphviz once, and throws Error if
/// `dot` is missing or fails.
std::string to_html(const Report& report, const Progress& progress = {});

/// The same content as one line, at full precision and with no list cut short.
std::string to_json(const Report& report);

/// Throws InputError unless the name ends in .html or .htm.
void require_page_name(const std::filesystem::path& path);

/// Writes a page to such a file, whole or not at all.
void save_page(std::string_view html, const std::filesystem::path& path,
               const Progress& progress = {});

}  // namespace hyperdo
