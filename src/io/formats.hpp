#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hyperdo/model/model.hpp"
#include "io/source.hpp"

namespace hyperdo {

/// A model as text, with a notice about each thing that the text does not keep.
struct Written {
  std::string text;
  std::vector<std::string> notices;
};

Model read_json(Source& source);
Model read_bif(Source& source);
Model read_uai(Source& source);
Model read_xdsl(Source& source);
Model read_net(Source& source);
Model read_xmlbif(Source& source);

std::vector<Potential> read_json_policy(Source& source, const Model& model);

Written write_json(const Model& model);
Written write_bif(const Model& model);
Written write_uai(const Model& model);
Written write_xdsl(const Model& model);
Written write_net(const Model& model);
Written write_xmlbif(const Model& model);

/// Throw LimitError rather than write what could not be read again.
void check_written_entries(double entries);
void check_written_bytes(const std::string& text);

bool ends_in_gz(const std::filesystem::path& path);

}  // namespace hyperdo
