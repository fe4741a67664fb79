#pragma once

#include <cstddef>
#include <string>

#include "hyperdo/analysis/counterfactual_report.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// The answer to a question about `model`, as a table with notes on what the bounds mean.
std::string to_text(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report, std::size_t max_rows = kAllRows);
std::string to_text(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report, std::size_t max_rows = kAllRows);

std::string to_html(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report, std::size_t max_rows = kAllRows);
std::string to_html(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report, std::size_t max_rows = kAllRows);

/// Each "probability" is null unless its bounds meet.
std::string to_json(const Model& model, const CounterfactualQuestion& question,
                    const BoundsReport& report);
std::string to_json(const Model& model, const CausationQuestion& question,
                    const BoundsReport& report);

}  // namespace hyperdo
