#include "hyperdo/io/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graph/structure_scanner.hpp"
#include "hyperdo/core/bytes.hpp"
#include "hyperdo/io/limits.hpp"
#include "hyperdo/io/structures.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "hyperdo/model/structure.hpp"
#include "io/disk.hpp"
#include "io/formats.hpp"
#include "io/json_tree.hpp"
#include "io/network.hpp"
#include "io/utf8.hpp"

namespace hyperdo {
namespace {

struct Codec {
  Format format;
  std::string_view name;
  Model (*read)(Source&);
  Written (*write)(const Model&);
};

constexpr std::array kCodecs{Codec{Format::kJson, "json", read_json, write_json},
                             Codec{Format::kBif, "bif", read_bif, write_bif},
                             Codec{Format::kUai, "uai", read_uai, write_uai},
                             Codec{Format::kXdsl, "xdsl", read_xdsl, write_xdsl},
                             Codec{Format::kNet, "net", read_net, write_net},
                             Codec{Format::kXmlbif, "xmlbif", read_xmlbif, write_xmlbif},
                             Codec{Format::kXmlbif, "bifxml", read_xmlbif, write_xmlbif},
                             Codec{Format::kXmlbif, "xml", read_xmlbif, write_xmlbif}};

const Codec& codec_of(Format format) { return *std::ranges::find(kCodecs, format, &Codec::format); }

const Codec* codec_named(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  for (const Codec& codec : kCodecs) {
    if (is_keyword(name, codec.name)) return &codec;
  }
  return nullptr;
}

std::string codec_names(std::string_view prefix) {
  std::vector<std::string> names;
  names.reserve(kCodecs.size());
  for (const Codec& codec : kCodecs) names.push_back(fmt::format("{}{}", prefix, codec.name));
  return listed(names);
}

const Codec* codec_by_extension(const std::filesystem::path& path) {
  return codec_named((ends_in_gz(path) ? path.stem() : path).extension().native());
}

const Codec& codec_of(const std::filesystem::path& path, std::string_view advice = {}) {
  if (const Codec* codec = codec_by_extension(path)) return *codec;
  if (is_dagitty_file(path.native())) {
    throw InputError(as_utf8(fmt::format(
        "{} holds a graph with no numbers; fit it to data to get a model", path.string())));
  }
  throw InputError(
      as_utf8(fmt::format("cannot tell the format of {}; the name must end in one of {}, with or "
                          "without .gz after it{}",
                          path.string(), codec_names("."), advice)));
}

/// What all formats but JSON do first: refuses what would mislead, makes noisy mechanisms tables
/// unless it `keeps_noisy`, and notes what is dropped.
Exported for_other_programs(const Model& model, std::string_view target, bool keeps_noisy) {
  require_categories(model, target);
  const FitRecord* record = model.fit_record();
  if (record != nullptr && !record->undecided.empty()) {
    throw InputError(fmt::format(
        "{} cannot say that some edges are undecided, so its readers would take them as causal. "
        "Save as .json, or fit one DAG of your choice",
        target));
  }
  Exported plain{model, {}};
  const auto note = [&](std::string_view loss) {
    plain.notices.push_back(fmt::format("{} {}", target, loss));
  };
  if (model.has_noisy() && !keeps_noisy) {
    plain.model = tabulated(model);
    note(
        "has no noisy mechanisms, so they became full tables. The probabilities are the same; JSON "
        "keeps the links");
  }
  if (std::ranges::any_of(all_variables(model),
                          [&](VertexId v) { return !model.cuts(v).empty(); })) {
    note("drops the cuts between bins; JSON keeps them");
  }
  if (model.tying() != nullptr) {
    note("has no shared tables, so each hyperedge got a copy; JSON keeps the ties");
  }
  if (record == nullptr) return plain;
  note(
      "drops the record of the fit: its summary, resamples and gaps in the data; save as .json to "
      "keep them");
  if (!record->hidden.empty()) {
    plain.notices.push_back(fmt::format(
        "it also forgets what was hidden ({}), so queries on it will give numbers for effects "
        "that the data do not identify",
        listed(model.graph().names(), record->hidden)));
  }
  return plain;
}

std::size_t total_states(const Model& model) {
  std::size_t states = 0;
  for (const VertexId variable : all_variables(model)) states += model.state_count(variable);
  return states;
}

/// As a reader counts them, for which a noisy link has the effect's states twice.
double total_entries(const Model& model) {
  double entries = 0;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    const std::size_t repeats =
        model.noisy(edge) != nullptr ? model.state_count(model.graph().head(edge)[0]) : 1;
    entries += static_cast<double>(model.numbers(edge).size() * repeats);
  }
  return entries;
}

/// The limits that depend on the text.
void check_readable(const Model& model, Format format, const std::string& text) {
  check_written_bytes(text);
  const auto check = [&](bool fits, std::string_view what, std::string_view remedy) {
    if (fits) return;
    throw LimitError(fmt::format("a file of {} would be past its limit on {}; {}",
                                 format_bytes(static_cast<double>(text.size())), what, remedy));
  };
  if (format == Format::kJson || format == Format::kXdsl) {
    check(total_entries(model) <= static_cast<double>(max_table_entries(text.size())),
          "table entries", "give shared tables and noisy effects fewer states");
  }
  check(format != Format::kJson || has_few_json_values(text), "JSON values", "split the model");
  check(format != Format::kUai || total_states(model) <= max_uai_states(text.size()), "states",
        "save it as JSON");
}

void check_writable(const Model& model, Format format) {
  for (const VertexId variable : all_variables(model)) {
    if (!is_utf8(model.name(variable)) || !std::ranges::all_of(model.states(variable), is_utf8)) {
      throw InputError(as_utf8(fmt::format(
          "the name or a state of variable '{}' is not UTF-8; rename it", model.name(variable))));
    }
  }
  const auto check_count = [](std::size_t count, std::size_t limit, std::string_view what) {
    if (count <= limit) return;
    throw LimitError(fmt::format(
        "the model has {} {} in all, past the limit of {} for this format; save it as JSON", count,
        what, limit));
  };
  if (format != Format::kJson) check_count(total_states(model), kMaxFileStates, "states");
  if (format != Format::kJson && format != Format::kUai) {
    check_count(model.variable_count(), kMaxNetworkVariables, "variables");
  }
  const double entries = total_entries(model);
  if (const FitRecord* record = model.fit_record(); record != nullptr && format == Format::kJson) {
    const std::size_t resamples = record->resamples.size();
    if (resamples > 0 && entries * static_cast<double>(resamples + 1) > kMaxTableEntries) {
      throw LimitError(fmt::format(
          "with {} resamples, the file would be past the limit of {} table entries; fit with fewer",
          resamples, kMaxTableEntries));
    }
  }
  check_written_entries(entries);
}

Written write(const Model& model, const Codec& codec) {
  check_writable(model, codec.format);
  const Exported plain =
      codec.format == Format::kJson
          ? Exported{model, {}}
          : for_other_programs(model, "this format", codec.format == Format::kXdsl);
  Written written = codec.write(plain.model);
  written.notices.insert(written.notices.end(), plain.notices.begin(), plain.notices.end());
  check_readable(plain.model, codec.format, written.text);
  return written;
}

}  // namespace

bool ends_in_gz(const std::filesystem::path& path) {
  return is_keyword(path.extension().native(), ".gz");
}

bool has_model_extension(const std::filesystem::path& path) {
  return codec_by_extension(path) != nullptr;
}

void check_written_entries(double entries) {
  if (entries <= kMaxTableEntries) return;
  throw LimitError(
      fmt::format("the file would have {} table entries, past the limit of {}; keep the "
                  "hyperedges small and save as JSON, which does not merge them",
                  entries, kMaxTableEntries));
}

void check_written_bytes(const std::string& text) {
  if (text.size() <= kMaxFileBytes) return;
  throw LimitError(
      fmt::format("the file would be past the limit of {}; keep the hyperedges small and save as "
                  "JSON, which does not merge them",
                  format_bytes(kMaxFileBytes)));
}

Format format_named(std::string_view name) {
  if (const Codec* codec = codec_named(name)) return codec->format;
  throw InputError(
      as_utf8(fmt::format("there is no format '{}'; the formats are {}", name, codec_names(""))));
}

Format format_of(const std::filesystem::path& path) { return codec_of(path).format; }

Model load(const std::filesystem::path& path, const Progress& progress) {
  const Codec& codec =
      codec_of(path, ". If you have a structure and a table, 'fit' makes a model of them");
  const std::string text = read_file(path, progress);
  Source source(text, path.native(), progress);
  return codec.read(source);
}

std::vector<Potential> load_policy(const Model& model, const std::filesystem::path& path) {
  const Progress silent;
  const std::string text = read_file(path, silent);
  Source source(text, path.native(), silent);
  return read_json_policy(source, model);
}

std::vector<std::string> save(const Model& model, const std::filesystem::path& path,
                              const Progress& progress) {
  if (is_dagitty_file(path.native())) {
    std::vector<std::string> notices = save_graph(graph_of(model), path, progress);
    if (model.has_measurements()) {
      notices.emplace_back("dagitty drops the numbers of the measurements; JSON keeps them");
    }
    return notices;
  }
  Written written = write(model, codec_of(path));
  write_file(path, written.text, ends_in_gz(path), progress);
  return std::move(written.notices);
}

Exported exported(const Model& model, std::string_view program) {
  Exported plain = for_other_programs(model, program, false);
  if (is_undirected(model) && model.graph().component_count() < model.variable_count())
    return plain;
  BayesianNetwork network = as_network(plain.model, program);
  network.notices.insert(network.notices.end(), plain.notices.begin(), plain.notices.end());
  return {{variables_of(model), std::move(network.tables)}, std::move(network.notices)};
}

Model parse_model(std::string_view text, Format format, std::string_view source) {
  const Progress silent;
  Source input(text, source, silent);
  return codec_of(format).read(input);
}

std::string format_model(const Model& model, Format format) {
  return write(model, codec_of(format)).text;
}

}  // namespace hyperdo
