#include "hyperdo/io/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "hyperdo/core/bytes.hpp"
#include "hyperdo/io/limits.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"
#include "hyperdo/model/noisy.hpp"
#include "io/disk.hpp"
#include "io/formats.hpp"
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
                             Codec{Format::kUai, "uai", read_uai, write_uai}};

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

const Codec& codec_of(const std::filesystem::path& path) {
  if (const Codec* codec = codec_by_extension(path)) return *codec;
  throw InputError(
      as_utf8(fmt::format("cannot tell the format of {}; the name must end in one of {}, with or "
                          "without .gz after it",
                          path.string(), codec_names("."))));
}

Written write(const Model& model, const Codec& codec) {
  for (const VertexId variable : all_variables(model)) {
    if (!is_utf8(model.name(variable)) || !std::ranges::all_of(model.states(variable), is_utf8)) {
      throw InputError(as_utf8(fmt::format(
          "the name or a state of variable '{}' is not UTF-8; rename it", model.name(variable))));
    }
  }
  if (codec.format != Format::kJson) require_categories(model, "this format");
  double entries = 0;
  for (HyperedgeId edge; edge < model.graph().hyperedge_count(); ++edge) {
    entries += static_cast<double>(model.numbers(edge).size());
  }
  const FitRecord* record = model.fit_record();
  if (record != nullptr && codec.format == Format::kJson) {
    const std::size_t resamples = record->resamples.size();
    if (resamples > 0 && entries * static_cast<double>(resamples + 1) > kMaxTableEntries) {
      throw LimitError(fmt::format(
          "with {} resamples, the file would be past the limit of {} table entries; fit with fewer",
          resamples, kMaxTableEntries));
    }
  }
  if (record != nullptr && !record->undecided.empty() && codec.format != Format::kJson) {
    throw InputError(
        "this format cannot say that some edges are undecided, so its readers would take them as "
        "causal. Save as .json, or fit one DAG of your choice");
  }
  check_written_entries(entries);
  const bool tabulates = model.has_noisy() && codec.format != Format::kJson;
  Written written = codec.write(tabulates ? tabulated(model) : model);
  if (tabulates) {
    written.notices.emplace_back(
        "this format has no noisy mechanisms, so they became full tables. The probabilities are "
        "the same; JSON keeps the links");
  }
  if (codec.format != Format::kJson && std::ranges::any_of(all_variables(model), [&](VertexId v) {
        return !model.cuts(v).empty();
      })) {
    written.notices.emplace_back("this format drops the cuts between bins; JSON keeps them");
  }
  if (record != nullptr && codec.format != Format::kJson) {
    written.notices.emplace_back(
        "this format drops the record of the fit: its summary, resamples and gaps in the data; "
        "save as .json to keep them");
    if (!record->hidden.empty()) {
      written.notices.push_back(fmt::format(
          "it also forgets what was hidden ({}), so queries on it will give numbers for effects "
          "that the data do not identify",
          listed(model.graph().names(), record->hidden)));
    }
  }
  check_written_bytes(written.text);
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
  const Codec& codec = codec_of(path);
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
  Written written = write(model, codec_of(path));
  write_file(path, written.text, ends_in_gz(path), progress);
  return std::move(written.notices);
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
