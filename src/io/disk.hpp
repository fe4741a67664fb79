#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/io/limits.hpp"

namespace hyperdo {

/// The bytes of a file, decompressed if they are gzipped. Throws InputError if the file cannot be
/// read or is damaged, and LimitError past `max_bytes`.
std::string read_file(const std::filesystem::path& path, const Progress& progress = {},
                      std::size_t max_bytes = kMaxFileBytes);

/// Creates or replaces a file, whole or not at all. Throws InputError if that fails.
void write_file(const std::filesystem::path& path, std::string_view bytes, bool gzipped,
                const Progress& progress = {});

}  // namespace hyperdo
