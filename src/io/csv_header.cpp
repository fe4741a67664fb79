#include "io/csv_header.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>

#include "data/spelling.hpp"
#include "io/csv_scanner.hpp"

namespace hyperdo {
namespace {

constexpr std::size_t kSampledRecords = 100;
constexpr std::size_t kSampledCells = 200'000;

struct SampledRecord {
  std::vector<std::string_view> cells;
  /// How many cells there are up to the last that is not empty.
  std::size_t reach;
  std::size_t end;
  std::size_t lines;
};
using Sample = std::span<const SampledRecord>;

/// The first records that are not blank.
std::vector<SampledRecord> sample_of(std::string_view text, char separator) {
  std::vector<SampledRecord> sample;
  CsvScanner scanner(text, separator);
  std::size_t lines = 0;
  for (std::size_t cells = 0; sample.size() < (cells < kSampledCells ? kSampledRecords : 10);) {
    const CsvScanner::Found found = scanner.next();
    const auto end = static_cast<std::size_t>(scanner.position() - text.data());
    if (found == CsvScanner::Found::kTextAfterQuote) {  // A title need not be CSV.
      const std::size_t feed = text.find('\n', end);
      if (feed == std::string_view::npos) break;
      lines += scanner.lines() + 1;
      scanner = CsvScanner(text.substr(feed + 1), separator);
      continue;
    }
    if (found != CsvScanner::Found::kRecord) break;
    const auto all = scanner.cells();
    std::size_t reach = all.size();
    while (reach > 0 && cell_text(all[reach - 1]).empty()) --reach;
    if (reach == 0) continue;
    sample.push_back({{all.begin(), all.end()}, reach, end, lines + scanner.lines()});
    cells += all.size();
  }
  return sample;
}

/// Whether the rows' first cells are as R's `write.table` writes row names, which get no header.
bool has_row_names(Sample rows, char separator) {
  Names seen;
  return std::ranges::all_of(rows, [&](const SampledRecord& row) {
    const std::string_view cell = row.cells.front();
    const bool is_row_number = row.cells.size() > 2 && cell == std::to_string(seen.size() + 1);
    return seen.insert(cell).second &&
           (cell.starts_with('"') || is_row_number || separator == '\t');
  });
}

/// The first record as a header for the others.
CsvHeader as_header(Sample records, char separator) {
  const SampledRecord& record = records.front();
  CsvHeader header{.separator = separator, .size = record.end, .lines = record.lines};
  for (const std::string_view cell : record.cells) header.names.push_back(cell_text(cell));
  const Sample rows = records.subspan(1);
  const std::size_t width = record.cells.size();
  const auto all_rows = [&](auto holds) {
    return !rows.empty() && std::ranges::all_of(rows, holds);
  };
  if (all_rows([&](const SampledRecord& row) { return row.cells.size() == record.reach; })) {
    header.names.resize(record.reach);
  } else if (all_rows([&](const SampledRecord& row) { return row.cells.size() == width + 1; })) {
    header.has_spare_cell = all_rows([&](const SampledRecord& row) { return row.reach <= width; });
    if (!header.has_spare_cell && has_row_names(rows, separator)) {
      header.names.emplace(header.names.begin());
    }
  }
  return header;
}

std::size_t fitting_rows(const CsvHeader& header, Sample rows) {
  return std::ranges::count(rows, header.names.size() + (header.has_spare_cell ? 1 : 0),
                            [](const SampledRecord& row) { return row.cells.size(); });
}

/// For each cell, the one record that has it, or null if several do.
using CellOwners = std::unordered_map<std::string_view, const SampledRecord*>;

CellOwners cell_owners(Sample records) {
  CellOwners owners;
  for (const SampledRecord& record : records) {
    for (const std::string_view cell : record.cells) {
      const SampledRecord*& owner = owners.try_emplace(cell, &record).first->second;
      if (owner != &record) owner = nullptr;
    }
  }
  return owners;
}

/// Whether a record is more like a row than a header: other records have each of its wanted cells.
/// If none is wanted, all count but numbers.
bool is_like_data(const CellOwners& owners, const SampledRecord& record, const Names& wanted) {
  return std::ranges::all_of(record.cells, [&](std::string_view cell) {
    if (wanted.size() > 0 ? !wanted.find(lower_case(cell_text(cell))) : number_in(cell).has_value())
      return true;
    return owners.at(cell) == nullptr;
  });
}

struct Candidate {
  CsvHeader header;
  /// The greatest wins, and of equals the first.
  std::tuple<std::size_t, bool, bool, std::size_t> merit;
};

void consider(Sample sample, char separator, const Names& wanted, std::optional<Candidate>& best) {
  const Names none;
  CellOwners owners;
  std::size_t reach = 0;
  for (const SampledRecord& record : sample) reach = std::max(reach, record.reach);
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Sample records = sample.subspan(i);
    CsvHeader header = as_header(records, separator);
    const std::size_t matches = std::ranges::count_if(header.names, [&](const std::string& name) {
      return wanted.find(lower_case(name)).has_value();
    });
    if (i == 1) owners = cell_owners(sample);
    if (i > 0 && is_like_data(owners, sample[i], matches > 0 ? wanted : none)) continue;
    const std::size_t fitting = fitting_rows(header, records.subspan(1));
    const bool heads_table = 2 * fitting >= records.size() - 1 && (i == 0 || fitting > 0) &&
                             2 * (sample[i].reach + (header.names[0].empty() ? 1 : 0)) > reach;
    const bool has_columns = heads_table && header.names.size() > 1;
    const std::tuple merit(matches, has_columns, heads_table, fitting);
    if (!best || merit > best->merit) best = {std::move(header), merit};
    if (heads_table && (matches > 0 || wanted.size() == 0)) break;
  }
}

}  // namespace

std::optional<CsvHeader> find_header(std::string_view text, std::optional<char> separator,
                                     const Names& wanted) {
  std::optional<Candidate> best;
  for (const char each : separator ? std::string(1, *separator) : "\t;,|") {
    consider(sample_of(text, each), each, wanted, best);
  }
  if (!best) return {};
  return std::move(best->header);
}

}  // namespace hyperdo
