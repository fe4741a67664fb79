#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/infer/query.hpp"
#include "hyperdo/model/model.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// A model to describe: its variables, chain components, factorisation, table sizes and fit.
struct Summary {
  Model model;
  /// If there is one, the model is shown as this redirects it.
  std::vector<Setting> intervention = {};
  /// From `Engine::cost`. Without it, nothing is said about inference.
  std::optional<Cost> cost = {};
  /// What the cost is compared with, in bytes.
  double memory_limit = default_memory_limit();
  /// What the cost is for, to follow "the cost of".
  std::string question = "all marginals";
};

/// Each list stops after `max_rows` items; the totals are always those of the whole model.
std::string to_text(const Summary& summary, std::size_t max_rows = kAllRows);

/// One line of JSON, with nothing left out. An infinite cost is null.
std::string to_json(const Summary& summary);

/// A model or a structure that was written to a file.
struct Saved {
  std::size_t variables = 0;
  std::string path;
  /// What the format did not keep. The text leaves these out, for the caller to show apart.
  std::vector<std::string> notices;
};

std::string to_text(const Saved& saved);
std::string to_json(const Saved& saved);

}  // namespace hyperdo
