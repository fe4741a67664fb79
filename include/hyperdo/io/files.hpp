#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

enum class Format : std::uint8_t { kJson, kBif, kUai, kXdsl, kNet, kXmlbif };

/// The format with this name or extension ("json", "bif", "xdsl", ...), in either case.
Format format_named(std::string_view name);
/// The format that the extension names, before any ".gz". Throws InputError if there is none.
Format format_of(const std::filesystem::path& path);

/// Whether the extension, before any ".gz", names a format.
bool has_model_extension(const std::filesystem::path& path);

/// Reads a model in the format that the file's extension names, gzipped or not. Throws InputError
/// with the file and line, or the name at fault.
Model load(const std::filesystem::path& path, const Progress& progress = {});

/// Writes the file whole or not at all, in the format that its extension names, gzipped if it ends
/// in ".gz". Returns a notice for the user about each thing that the format does not keep.
/// A .dagitty file gets the model's graph.
/// `progress` is first called just before the disk is touched; if it throws, nothing is left there.
std::vector<std::string> save(const Model& model, const std::filesystem::path& path,
                              const Progress& progress = {});

/// `load` and `save` for text in memory. `source` stands for the file's name in messages.
Model parse_model(std::string_view text, Format format, std::string_view source = "<text>");
std::string format_model(const Model& model, Format format);

struct Exported {
  Model model;
  std::vector<std::string> notices;
};

/// The model as another program can hold it, with `save`'s notices, which call it `program`. It is
/// a Markov network if it has lines and no tail, and otherwise a Bayesian network of full tables.
Exported exported(const Model& model, std::string_view program);

/// The hyperedges of a JSON model file, as new mechanisms for `model`'s variables. The file needs
/// no other key; any variables that it declares must have the model's states, in their order.
std::vector<Potential> load_policy(const Model& model, const std::filesystem::path& path);

/// A UAI evidence file holds one record (the newer layout), or a count and that many records.
enum class EvidenceLayout : std::uint8_t { kDetect, kSingle, kSamples };

/// The records of a UAI evidence file. Throws InputError if the layout is to be detected, and the
/// two layouts both fit the file and the model but disagree.
std::vector<std::vector<Setting>> load_evidence(const Model& model,
                                                const std::filesystem::path& path,
                                                EvidenceLayout layout = EvidenceLayout::kDetect);

}  // namespace hyperdo
