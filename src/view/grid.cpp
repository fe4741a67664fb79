#include "view/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "hyperdo/view/text.hpp"
#include "view/words.hpp"

namespace hyperdo::view {
namespace {

/// A longer cell pushes the rest of its own row along, rather than widening every row.
constexpr std::size_t kWidestColumn = 60;

Cells titles(const Grid& grid) {
  Cells cells;
  for (const Column& column : grid.columns) cells.push_back(column.title);
  return cells;
}

std::string omission(const Grid& grid, std::size_t shown) {
  return "... and " + counted(grid.row_count - shown, "more row");
}

std::string html_row(const Grid& grid, const Cells& cells, std::string_view tag) {
  std::string html = "<tr>";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    html += fmt::format(R"(<{0} style="text-align:{1}">{2}</{0}>)", tag,
                        grid.columns[i].is_numeric ? "right" : "left", escaped_html(cells[i]));
  }
  return html + "</tr>";
}

}  // namespace

std::string escaped_markup(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return result;
}

std::string escaped_html(std::string_view text) {
  std::string result;
  for (const char c : escaped_markup(printable(text))) {
    // Notebooks take dollars and backslashes for mathematics, unless they stand in an element
    // apart.
    result += c == '$' || c == '\\' ? fmt::format("<span>{}</span>", c) : std::string(1, c);
  }
  return result;
}

Grid grid_of_rows(std::vector<Column> columns, std::vector<Cells> rows,
                  std::vector<std::string> notes) {
  const std::size_t count = rows.size();
  return {std::move(columns), count, [rows = std::move(rows)](std::size_t i) { return rows[i]; },
          std::move(notes)};
}

std::string render_text(const Grid& grid, std::size_t max_rows) {
  const std::size_t shown = std::min(grid.row_count, max_rows);
  const auto each_row = [&](const auto& visit) {
    if (grid.columns.empty()) return;
    visit(titles(grid));
    for (std::size_t row = 0; row < shown; ++row) visit(grid.row(row));
  };
  std::vector<std::size_t> widths(grid.columns.size());
  each_row([&](const Cells& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t width = display_width(printable(cells[i]));
      if (width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  });

  std::string text;
  each_row([&](const Cells& cells) {
    std::size_t gap = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = printable(cells[i]);
      const std::size_t padding = widths[i] - std::min(widths[i], display_width(cell));
      if (cell.empty()) {
        gap += padding + 2;
        continue;
      }
      const std::size_t before = grid.columns[i].is_numeric ? padding : 0;
      text.append(gap + before, ' ').append(cell);
      gap = padding - before + 2;
    }
    text += '\n';
  });
  if (shown < grid.row_count) text += omission(grid, shown) + '\n';
  if (!text.empty() && !grid.notes.empty()) text += '\n';
  for (const std::string& note : grid.notes) text += printable(note) + '\n';
  if (!text.empty()) text.pop_back();
  return text;
}

std::string render_html(const Grid& grid, std::size_t max_rows) {
  const std::size_t shown = std::min(grid.row_count, max_rows);
  std::string html = "<div>\n";
  if (!grid.columns.empty()) {
    html += "<table>\n<thead>" + html_row(grid, titles(grid), "th") + "</thead>\n<tbody>\n";
    for (std::size_t row = 0; row < shown; ++row)
      html += html_row(grid, grid.row(row), "td") + '\n';
    html += "</tbody>\n</table>\n";
  }
  if (shown < grid.row_count) html += "<p>" + omission(grid, shown) + "</p>\n";
  for (const std::string& note : grid.notes) html += "<p>" + escaped_html(note) + "</p>\n";
  return html + "</div>";
}

}  // namespace hyperdo::view
