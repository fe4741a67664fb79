#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/pattern_text.hpp"

namespace hyperdo {

/// Whether `path_or_text` is structure text: it names no file, and has signs that a file's name
/// would not. So a mistyped name is a missing file, and a lone vertex is written "w;".
bool is_structure_text(std::string_view path_or_text);

/// Whether `path_or_text` is the name of a file in one of the formats that `load` reads.
bool is_model_file(std::string_view path_or_text);

/// Reads structure text, a file of it, or the structure of a model file. Throws InputError, also
/// if there is no vertex.
Structure load_structure(std::string_view path_or_text, const Progress& progress = {});

/// Text that is yet to be parsed, and its name in messages.
struct StructureText {
  std::string text;
  std::string source;
};

/// The text itself, or that of the file which it names. Throws InputError.
StructureText structure_text(std::string_view path_or_text);

/// `load_structure` for what is known to be a file's name.
Structure load_structure_file(const std::filesystem::path& path, const Progress& progress = {});

/// Writes structure text, whole or not at all. Throws InputError for the name of a model file.
/// A .dagitty file gets dagitty's text, and the notices tell what that does not keep.
std::vector<std::string> save_structure(const Structure& structure,
                                        const std::filesystem::path& path,
                                        const Progress& progress = {});

/// `load_structure`, for text or a file that may hold a pattern instead.
StructureOrPattern load_structure_or_pattern(std::string_view path_or_text,
                                             const Progress& progress = {});

/// `load_structure` for edges that need not make a structure; see `parse_statements`.
Statements load_statements(std::string_view path_or_text);

/// `parse_groups` of the file, if there is one of that name, and otherwise of the text.
std::vector<std::vector<std::string>> load_groups(std::string_view path_or_text);

/// `save_structure` for any graph.
std::vector<std::string> save_graph(const StructureOrPattern& graph,
                                    const std::filesystem::path& path,
                                    const Progress& progress = {});

}  // namespace hyperdo
