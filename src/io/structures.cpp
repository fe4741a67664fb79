#include "hyperdo/io/structures.hpp"

#include <fmt/core.h>

#include <system_error>

#include "graph/structure_scanner.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/files.hpp"
#include "hyperdo/model/structure.hpp"
#include "io/dagitty.hpp"
#include "io/disk.hpp"
#include "io/formats.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

bool names_a_file(std::string_view text) {
  constexpr std::size_t kLongestPath = 4096;
  std::error_code ignored;
  return text.size() < kLongestPath && std::filesystem::exists(text, ignored);
}

void require_a_vertex(const Names& names, std::string_view source) {
  if (names.size() > 0) return;
  throw InputError(
      fmt::format("{}: there is no vertex; write statements such as 'a -> b'", source));
}

Structure parse_nonempty(std::string_view text, std::string_view source, const Progress& progress) {
  Structure structure = parse_structure(text, source, progress);
  require_a_vertex(structure.names(), source);
  return structure;
}

}  // namespace

bool is_structure_text(std::string_view path_or_text) {
  const auto has = [&](std::string_view signs) {
    return path_or_text.find_first_of(signs) != std::string_view::npos;
  };
  if (path_or_text.empty() || has({"\0", 1})) return true;
  if (names_a_file(path_or_text)) return false;
  if (has("<>;{\"\n")) return true;
  // These signs are also found in names such as "run--2.txt".
  const bool has_weak_sign = has(",:") || path_or_text.find("--") != std::string_view::npos;
  return has_weak_sign && !has("/\\") && (has(" ") || !has(".")) &&
         !has_model_extension(path_or_text);
}

bool is_model_file(std::string_view path_or_text) {
  return !is_structure_text(path_or_text) && has_model_extension(path_or_text);
}

Structure load_structure(std::string_view path_or_text, const Progress& progress) {
  if (is_structure_text(path_or_text)) return parse_nonempty(path_or_text, "<text>", progress);
  if (!names_a_file(path_or_text) && !has_model_extension(path_or_text)) {
    throw InputError(as_utf8(
        fmt::format("there is no file '{}'; if this is structure text, end it with a semicolon",
                    path_or_text)));
  }
  return load_structure_file(path_or_text, progress);
}

StructureText structure_text(std::string_view path_or_text) {
  if (is_structure_text(path_or_text)) return {std::string(path_or_text), "<text>"};
  return {read_file(path_or_text), as_utf8(path_or_text)};
}

Structure load_structure_file(const std::filesystem::path& path, const Progress& progress) {
  if (has_model_extension(path)) return structure_of(load(path, progress));
  return parse_nonempty(read_file(path, progress), as_utf8(path.native()), progress);
}

std::vector<std::string> save_structure(const Structure& structure,
                                        const std::filesystem::path& path,
                                        const Progress& progress) {
  return save_graph(structure, path, progress);
}

StructureOrPattern load_structure_or_pattern(std::string_view path_or_text,
                                             const Progress& progress) {
  if (is_model_file(path_or_text)) return graph_of(load(path_or_text, progress));
  const bool is_text = is_structure_text(path_or_text);
  if (!is_text && !names_a_file(path_or_text)) return load_structure(path_or_text, progress);
  const std::string source = is_text ? "<text>" : as_utf8(path_or_text);
  StructureOrPattern graph = parse_structure_or_pattern(
      is_text ? std::string(path_or_text) : read_file(path_or_text, progress), source, progress);
  std::visit([&](const auto& found) { require_a_vertex(found.names(), source); }, graph);
  return graph;
}

Statements load_statements(std::string_view path_or_text) {
  if (is_model_file(path_or_text)) return statements_of(graph_of(load(path_or_text)));
  const auto [text, source] = structure_text(path_or_text);
  Statements said = parse_statements(text, source);
  require_a_vertex(said.vertices, source);
  return said;
}

std::vector<std::vector<std::string>> load_groups(std::string_view path_or_text) {
  std::error_code ignored;
  if (!names_a_file(path_or_text) || std::filesystem::is_directory(path_or_text, ignored)) {
    return parse_groups(path_or_text);
  }
  return parse_groups(read_file(path_or_text, {}), as_utf8(path_or_text));
}

std::vector<std::string> save_graph(const StructureOrPattern& graph,
                                    const std::filesystem::path& path, const Progress& progress) {
  if (has_model_extension(path)) {
    throw InputError(as_utf8(fmt::format(
        "{} names a model file, but a structure has no numbers; end the name in .txt or .dagitty",
        path.string())));
  }
  Written written = is_dagitty_file(path.native()) ? write_dagitty(graph)
                                                   : Written{format_graph(graph) + '\n', {}};
  write_file(path, written.text, ends_in_gz(path), progress);
  return std::move(written.notices);
}

}  // namespace hyperdo
