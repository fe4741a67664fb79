#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/graph/adjustment.hpp"
#include "hyperdo/graph/identification.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// What to say about adjustment and front-door sets, beyond naming one of each.
struct SetQuestions {
  std::optional<std::vector<VertexId>> adjust = {};
  std::optional<std::vector<VertexId>> front_door = {};
  /// "minimal" or "all".
  std::optional<std::string> list = {};
  std::size_t limit = 100;
};

struct IdentificationReport {
  Identification identification;
  SetQuestions asked;
  /// Sets are sought only if nothing is given.
  bool adjustment_is_complete = true;
  std::optional<std::vector<VertexId>> minimal = {};
  std::optional<std::vector<VertexId>> optimal = {};
  std::vector<VertexId> forbidden = {};
  std::optional<std::vector<VertexId>> front_door = {};
  std::optional<SetCheck> adjustment_check = {};
  std::optional<SetCheck> front_door_check = {};
  std::optional<AdjustmentSets> sets = {};
};

/// Throws InputError if there is no treatment, or if sets are asked about in a conditional effect.
IdentificationReport identification_report(const Structure& structure, const Estimand& estimand,
                                           const SetQuestions& asked = {},
                                           const Progress& progress = {});

/// Past `max_rows`, a long formula or list is cut short.
std::string to_text(const IdentificationReport& report, std::size_t max_rows = kAllRows);
std::string to_json(const IdentificationReport& report);

/// The estimand and its formula, in an `aligned` environment of amsmath if it has named parts.
/// Throws NoAnswerError if there is no formula.
std::string to_latex(const Identification& identification);

}  // namespace hyperdo
