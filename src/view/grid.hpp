#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hyperdo::view {

struct Column {
  std::string title;
  bool is_numeric = false;
};

using Cells = std::vector<std::string>;

/// A table for people, in no particular markup. All its text is raw, and is escaped when rendered.
struct Grid {
  /// With none, only the notes are rendered.
  std::vector<Column> columns = {};
  std::size_t row_count = 0;
  /// Rows are made on demand, so that showing the start of a huge table is cheap.
  std::function<Cells(std::size_t row)> row = {};
  std::vector<std::string> notes = {};
};

/// Printable text as it must stand in XML or HTML to be shown as it is.
std::string escaped_markup(std::string_view text);
/// Any text, for the body of a page or a notebook.
std::string escaped_html(std::string_view text);

/// A grid that owns its rows.
Grid grid_of_rows(std::vector<Column> columns, std::vector<Cells> rows,
                  std::vector<std::string> notes = {});

std::string render_text(const Grid& grid, std::size_t max_rows);
std::string render_html(const Grid& grid, std::size_t max_rows);

}  // namespace hyperdo::view
