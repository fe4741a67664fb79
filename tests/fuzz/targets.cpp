#include "fuzz/targets.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "analysis/network_template.hpp"
#include "hyperdo/data/bins.hpp"
#include "hyperdo/infer/engine.hpp"
#include "hyperdo/io/csv.hpp"
#include "hyperdo/io/files.hpp"
#include "io/dagitty.hpp"
#include "io/disk.hpp"
#include "io/utf8.hpp"

namespace hyperdo::fuzz {
namespace {

/// Larger results are only read, since the search should be spent on the readers.
constexpr std::size_t kMostChecked = 5000;

void check(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

/// Nothing if the work is refused with one of our three errors.
template <class Work>
auto unless_refused(Work work) -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const Error& error) {
    check(dynamic_cast<const InputError*>(&error) != nullptr ||
              dynamic_cast<const LimitError*>(&error) != nullptr ||
              dynamic_cast<const NoAnswerError*>(&error) != nullptr,
          "an error is of no kind");
    check(is_utf8(error.what()), std::string("a message is not UTF-8: ") + error.what());
    return std::nullopt;
  }
}

/// For work that may not be refused.
template <class Work>
auto surely(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw std::logic_error(std::string("our own text is refused: ") + error.what());
  }
}

std::optional<std::vector<double>> marginal(const Model& model, VertexId target,
                                            const Conditions& conditions = {}) {
  auto numbers = unless_refused([&] {
    return Engine(model).marginals({&target, 1}, conditions, {.memory_limit = 1e6}).probabilities;
  });
  if (numbers && !model.is_measurement(target)) {
    check(std::abs(std::reduce(numbers->begin(), numbers->end()) - 1) < 1e-3,
          "probabilities do not sum to one");
  }
  return numbers;
}

bool is_small(const Model& model) {
  std::size_t size = 0;
  for (const VertexId variable : all_variables(model)) size += model.state_count(variable);
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    size += model.numbers(edge).size();
  }
  return size <= kMostChecked && model.graph().component_count() + 12 >= model.variable_count();
}

std::string as_json(const Model& model) {
  return surely([&] { return format_model(model, Format::kJson); });
}

/// XDSL may reorder variables and states, and UAI numbers them.
void compare_last_marginals(const Model& model, const Model& copy, bool has_names) {
  const VertexId last(model.variable_count() - 1);
  const VertexId same = has_names ? surely([&] { return copy.id(model.name(last)); }) : last;
  const auto before = marginal(model, last);
  const auto after = marginal(copy, same);
  if (!before || !after) return;
  for (std::size_t k = 0; k < before->size(); ++k) {
    const std::size_t state =
        has_names ? surely([&] { return copy.state(same, model.states(last)[k]); }) : StateId(k);
    check(std::abs((*before)[k] - after->at(state)) < 1e-3, "an answer changes on saving");
  }
}

template <Format Kind>
void read_model(std::string_view bytes) {
  const Model model = parse_model(bytes, Kind);
  if (!is_small(model)) return;
  const std::string json = as_json(model);
  check(as_json(surely([&] { return parse_model(json, Format::kJson); })) == json,
        "JSON changes the model");
  if (model.variable_count() == 0) return;
  // JSON holds the most kinds of model, so it tries each of the other writers.
  const Format format = Kind == Format::kJson ? static_cast<Format>(1 + json.size() % 5) : Kind;
  const auto text = unless_refused([&] { return format_model(model, format); });
  if (!text) {
    marginal(model, VertexId(model.variable_count() - 1));
    return;
  }
  const Model copy = surely([&] { return parse_model(*text, format); });
  if (format == Kind && format != Format::kXdsl) {
    check(as_json(copy) == json, "its own format changes the model");
  }
  compare_last_marginals(model, copy, format != Format::kUai);
}

const Model& stones() {
  static const Model model = surely([] { return load("examples/kidney_stones.json"); });
  return model;
}

void read_policy(std::string_view bytes) {
  static const Model pressure = surely([] { return load("examples/blood_pressure.json"); });
  const Model& model = bytes.find("salt") == std::string_view::npos ? stones() : pressure;
  marginal(model, VertexId(2), {.policy = load_policy(model, scratch_file(bytes))});
}

void read_evidence(std::string_view bytes) {
  const auto records = load_evidence(stones(), scratch_file(bytes));
  if (records.empty()) return;
  check(marginal(stones(), VertexId(0), {.given = records.back()}).has_value(),
        "evidence on a positive model has no answer");
}

void read_gzip(std::string_view bytes) {
  const std::string text = read_file(scratch_file(bytes), {}, 100'000);
  check(bytes.starts_with("\x1f\x8b") || text == bytes, "a plain file changes on reading");
}

void read_graph(std::string_view bytes, std::string_view source) {
  unless_refused([&] { return parse_statements(bytes, source); });
  const StructureOrPattern graph = parse_structure_or_pattern(bytes, source);
  const std::string text = surely([&] { return format_graph(graph); });
  check(surely([&] { return format_graph(parse_structure_or_pattern(text)); }) == text,
        "structure text changes the graph");
  const Statements said = statements_of(graph);
  if (said.vertices.size() > 20) return;
  if (const auto written = unless_refused([&] { return write_dagitty(graph); })) {
    const Statements copy = surely([&] { return parse_statements(written->text); });
    check(std::ranges::equal(copy.vertices.all(), said.vertices.all()),
          "dagitty's text changes the vertices");
  }
}

void read_structure(std::string_view bytes) {
  unless_refused([&] { return parse_groups(bytes); });
  read_graph(bytes, "f.txt");
}

void read_dagitty(std::string_view bytes) { read_graph(bytes, "f.dagitty"); }

void read_template(std::string_view bytes) {
  const networks::Template unit = networks::parse_template(bytes, "f");
  if (unit.terms.empty() || unit.terms.size() > 50) return;
  std::string text;
  for (const networks::Term& term : unit.terms) text += term_name(unit, term) + "\n";
  // Pairs are written as lines, whose cliques may add terms.
  check(
      surely([&] { return networks::parse_template(text, "f"); }).terms.size() >= unit.terms.size(),
      "a template loses terms on saving");
}

void check_cells(const Dataset& data) {
  const Rows& rows = data.rows;
  for (std::size_t i = 0; i < data.names.size(); ++i) {
    if (rows.is_measurement(i)) {
      check(rows.values[i].size() == rows.size &&
                std::ranges::none_of(rows.values[i], [](double x) { return std::isinf(x); }),
            "a column of measurements is short or infinite");
      continue;
    }
    const auto is_known = [&](Code c) { return c == kMissingCode || c < data.states[i].size(); };
    check(rows.columns[i].size() == rows.size && std::ranges::all_of(rows.columns[i], is_known),
          "a column is short or has a cell of no state");
  }
}

double total_weight(const Rows& rows) {
  double total = 0;
  for (std::size_t row = 0; row < rows.size; ++row) total += rows.weight(row);
  return total;
}

enum class Reading : std::uint8_t { kCategories, kMeasurements, kWeights, kBins };

template <Reading How>
void read_table(std::string_view bytes) {
  const std::filesystem::path& path = scratch_file(bytes);
  std::vector<std::string> names = csv_columns(path);
  Selection selection;
  if (How == Reading::kWeights && !names.empty()) {
    selection.weight = names.back();
    names.pop_back();
  }
  for (const std::string& name : names) {
    selection.columns.push_back(
        {.name = name,
         .kind = How == Reading::kMeasurements ? ColumnKind::kEither : ColumnKind::kCategory});
  }
  const DataSource source =
      How == Reading::kBins ? binned(csv_source(path), {.count = 3}) : csv_source(path);
  const Dataset data = read_rows(source, selection);
  check_cells(data);
  const Dataset counts = surely([&] { return read_counts(source, selection); });
  check_cells(counts);
  const double total = total_weight(data.rows);
  check(counts.states == data.states && std::abs(total_weight(counts.rows) - total) <= 1e-9 * total,
        "counting changes the table");
}

}  // namespace

std::span<const Target> targets() {
  static constexpr auto kTargets = std::to_array<Target>({
      {"xdsl", read_model<Format::kXdsl>, ".xdsl"},
      {"net", read_model<Format::kNet>, ".net"},
      {"xmlbif", read_model<Format::kXmlbif>, ".xmlbif"},
      {"dagitty", read_dagitty, ".dagitty"},
      {"json", read_model<Format::kJson>, ".json"},
      {"policy", read_policy, ".json"},
      {"bif", read_model<Format::kBif>, ".bif"},
      {"uai", read_model<Format::kUai>, ".uai"},
      {"evidence", read_evidence, ".evid"},
      {"gzip", read_gzip, ".gz"},
      {"structure", read_structure, ".txt"},
      {"template", read_template, ".txt"},
      {"categories", read_table<Reading::kCategories>, ".csv"},
      {"measurements", read_table<Reading::kMeasurements>, ".csv"},
      {"weights", read_table<Reading::kWeights>, ".csv"},
      {"bins", read_table<Reading::kBins>, ".csv"},
  });
  return kTargets;
}

bool accepts(const Target& target, std::string_view bytes) {
  // A block of just this size lets the sanitizer see a read past the end.
  const std::vector<char> block(bytes.begin(), bytes.end());
  const auto read = [&] {
    target.read({block.data(), block.size()});
    return true;
  };
  return unless_refused(read).has_value();
}

const std::filesystem::path& scratch_file(std::string_view bytes) {
  struct Scratch {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("hyperdo-fuzz-" + std::to_string(getpid()));

    ~Scratch() { unlink(path.c_str()); }
  };
  static const Scratch scratch;
  unlink(scratch.path.c_str());  // Emptying a file in place can wait for the disk.
  std::ofstream(scratch.path, std::ios::binary) << bytes;
  return scratch.path;
}

}  // namespace hyperdo::fuzz
