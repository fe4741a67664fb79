#include "hyperdo/io/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "data/column_reader.hpp"
#include "data/columns.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/io/limits.hpp"
#include "io/csv_chunks.hpp"
#include "io/csv_piece.hpp"
#include "io/csv_scanner.hpp"
#include "io/text_stream.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

// Windows start small, since all cells of the first are new, and new cells are slow.
constexpr std::size_t kFirstWindow = 1U << 12U;
constexpr std::size_t kUsualWindow = 1U << 21U;
constexpr std::size_t kPieces = 8;

constexpr std::string_view kNameTheEncoding =
    "Save the file as CSV in UTF-8, or name its encoding, such as cp1252 or utf-16";

CsvHeader read_header(TextStream& stream, const std::string& name, const CsvOptions& options,
                      const Names& wanted) {
  if (options.separator &&
      std::string_view("\"\r\n").find(*options.separator) != std::string_view::npos) {
    throw InputError("the separator cannot be a quote or a line end");
  }
  std::string_view text;
  for (std::size_t size = 1U << 16U;; size *= 2) {
    text = stream.window(size);
    const auto line_ends =
        std::ranges::count_if(text, [](char c) { return c == '\n' || c == '\r'; });
    if (stream.is_last() || line_ends >= 40 || size >= kMaxCsvRowBytes / 4) break;
  }
  if (text.substr(0, 64).find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: this is not UTF-8 text. {}", name, kNameTheEncoding));
  }
  const std::optional<CsvHeader> header = find_header(text, options.separator, wanted);
  if (!header) {
    throw InputError(fmt::format(
        "{}: found no header; start with a line of column names, with any quotes closed", name));
  }
  for (const std::string& column : header->names) {
    if (is_utf8(column)) continue;
    throw InputError(fmt::format("{}:{}: the name {} is not UTF-8. {}", name, header->lines,
                                 quoted_cell(as_utf8(column)), kNameTheEncoding));
  }
  stream.skip(header->size);
  return *header;
}

/// One pass over a file.
class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, const CsvOptions& options,
            const Selection& selection)
      : name_(as_utf8(path.string())), stream_(path, options.encoding), selection_(selection) {
    Names wanted;
    for (const ColumnRequest& request : selection.columns) wanted.insert(lower_case(request.name));
    if (selection.weight) wanted.insert(lower_case(*selection.weight));
    for (const std::string& name : selection.ids.names) {
      if (!name.empty()) wanted.insert(lower_case(name));
    }
    plan_.missing = options.missing;
    plan_.header = read_header(stream_, name_, options, wanted);
    lines_ = plan_.header.lines;
    try {
      positions_ = find_columns(plan_.header.names, selection);
      plan_.weight_cell = positions_.weight;
      plan_.id_cells = positions_.ids;
      // Semicolons go with decimal commas.
      const char usual_mark = plan_.header.separator == ';' ? ',' : '.';
      for (const ColumnRequest& request : selection.columns) {
        if (const auto cell = positions_.columns[readers_.size()]) {
          plan_.columns.push_back({*cell});
          requests_.push_back(readers_.size());
        }
        readers_.emplace_back(request, options.missing, false, usual_mark);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name_, lines_, error.what()));
    }
    plan_numbers();
  }

  std::vector<Coding> read(const ChunkSink& sink, const Progress& progress) {
    Reporter reporter(progress, "reading");
    CsvChunks chunks(readers_, requests_, sink);
    for (std::size_t size = kFirstWindow;;) {
      const std::string_view text = stream_.window(size);
      const std::size_t done = read_pieces(text);
      if (stream_.is_last() && done < text.size()) {
        fail(lines_, {}, "a quote in this row is never closed; close it, or remove it");
      }
      if (done == 0 && size >= kMaxCsvRowBytes) {
        throw LimitError(fmt::format(
            "{}:{}: the row is longer than {}, the limit; see whether it has a quote left open",
            name_, lines_ + 1, format_bytes(kMaxCsvRowBytes)));
      }
      chunks.add(pieces_, stream_.fraction());
      if (stream_.is_last()) {
        std::vector<Coding> all = codings(chunks.observations());
        chunks.release();
        return all;
      }
      plan_numbers();
      stream_.skip(done);
      size = done == 0 ? 2 * size : std::max(size, std::min(4 * size, kUsualWindow));
      reporter.report(stream_.fraction());
    }
  }

 private:
  /// `line` counts from zero.
  [[noreturn]] void fail(std::size_t line, std::optional<std::size_t> cell,
                         std::string_view message) const {
    const std::vector<std::string>& names = plan_.header.names;
    const std::string column =
        cell && *cell < names.size() ? fmt::format("column '{}': ", names[*cell]) : "";
    throw InputError(as_utf8(fmt::format("{}:{}: {}{}", name_, line + 1, column, message)));
  }

  void plan_numbers() {
    plan_.has_numbers = false;
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      const ColumnReader& reader = readers_[requests_[i]];
      plan_.columns[i].numbers = reader.has_values() ? &reader : nullptr;
      plan_.has_numbers = plan_.has_numbers || reader.has_values();
    }
  }

  /// Returns the length of the whole rows that it found.
  std::size_t read_pieces(std::string_view text) {
    std::array<std::size_t, kPieces + 1> cuts{};
    cuts.back() = text.size();
    for (std::size_t i = 1; i < kPieces && text.size() > 16 * kFirstWindow; ++i) {
      const std::size_t size = text.size() * i / kPieces - cuts[i - 1];
      cuts[i] = cuts[i - 1] + whole_lines(text.substr(cuts[i - 1], size));
    }
    const auto read_from = [&](std::size_t start, std::size_t i) {
      pieces_[i].read(text.substr(start, cuts[i + 1] - start), plan_);
    };
    for_pieces(kPieces, text.size(), [&](std::size_t i) { read_from(cuts[i], i); });
    std::size_t done = 0;
    for (std::size_t i = 0; i < kPieces; ++i) {
      if (done != cuts[i]) read_from(done, i);  // The cut fell within quotes.
      accept(pieces_[i]);
      done += pieces_[i].bytes.size();
    }
    return done;
  }

  void accept(CsvPiece& piece) {
    for (const CsvPiece::NewCell& cell : piece.new_cells) {
      const std::size_t at = cell.row * plan_.columns.size() + cell.column;
      const ColumnReader::Cell read = read_cell(cell);
      piece.codes[at] = read.code;
      if (plan_.has_numbers) piece.values[at] = read.value;
    }
    pass_ids(piece);
    if (piece.fault) fail(lines_ + piece.fault->line, piece.fault->cell, piece.fault->message);
    if (piece.doubt && !doubt_) {
      doubt_ = piece.doubt;
      doubt_->line += lines_;
    }
    is_doubt_settled_ = is_doubt_settled_ || piece.settles_doubt;
    lines_ += piece.lines;
  }

  static void require_text(const std::string& label) {
    if (is_utf8(label) && label.find('\0') == std::string::npos) return;
    throw InputError(fmt::format("a cell is not UTF-8 text. {}", kNameTheEncoding));
  }

  void pass_ids(const CsvPiece& piece) const {
    const std::size_t width = plan_.id_cells.size();
    for (std::size_t row = 0; row < piece.id_lines.size(); ++row) {
      const auto ids = std::span(piece.ids).subspan(row * width, width);
      try {
        for (const std::string& id : ids) require_text(id);
        selection_.ids.take(ids);
      } catch (const InputError& error) {
        fail(lines_ + piece.id_lines[row], {}, error.what());
      }
    }
  }

  ColumnReader::Cell read_cell(const CsvPiece::NewCell& cell) {
    CsvPlan::Column& column = plan_.columns[cell.column];
    if (const Code* known = column.known.find(cell.bytes)) return {*known};
    try {
      const std::string label = cell_text(cell.bytes);
      require_text(label);
      const auto read = readers_[requests_[cell.column]].read(label, lines_ + cell.line);
      if (std::isnan(read.value)) column.known.insert(cell.bytes, read.code);
      return read;
    } catch (const CellError& error) {
      fail(error.place, column.cell, error.what());
    } catch (const InputError& error) {
      fail(lines_ + cell.line, column.cell, error.what());
    }
  }

  std::vector<Coding> codings(double observations) const {
    if (doubt_ && !is_doubt_settled_) fail(doubt_->line, doubt_->cell, doubt_->message);
    std::vector<Coding> all;
    try {
      for (const ColumnReader& reader : readers_) all.push_back(reader.finish(observations));
    } catch (const CellError& error) {
      fail(error.place, positions_.columns[all.size()], error.what());
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: column '{}': {}", name_,
                                   selection_.columns[all.size()].name, error.what()));
    }
    for (Coding& coding : all) coding.is_absent = true;
    for (const std::size_t request : requests_) all[request].is_absent = false;
    return with_columns_named(std::move(all), selection_, positions_);
  }

  std::string name_;
  TextStream stream_;
  const Selection& selection_;
  Positions positions_;
  CsvPlan plan_;
  std::vector<ColumnReader> readers_;
  /// For each of the plan's columns, its position in the selection.
  std::vector<std::size_t> requests_;
  std::array<CsvPiece, kPieces> pieces_;
  std::size_t lines_ = 0;
  std::optional<CsvPiece::Remark> doubt_;
  bool is_doubt_settled_ = false;
};

}  // namespace

DataSource csv_source(std::filesystem::path path, CsvOptions options) {
  return [path = std::move(path), options = std::move(options)](
             const Selection& selection, const ChunkSink& sink, const Progress& progress) {
    return CsvReader(path, options, selection).read(sink, progress);
  };
}

std::vector<std::string> csv_columns(const std::filesystem::path& path, const CsvOptions& options) {
  TextStream stream(path, options.encoding);
  std::vector<std::string> names = read_header(stream, as_utf8(path.string()), options, {}).names;
  std::erase(names, "");
  return names;
}

}  // namespace hyperdo
