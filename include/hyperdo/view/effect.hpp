#pragma once

#include <cstddef>
#include <string>

#include "hyperdo/analysis/effect_report.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// `max_rows` limits the list of orientations and the score's distribution.
std::string to_text(const EffectReport& report, std::size_t max_rows = kAllRows);
std::string to_html(const EffectReport& report, std::size_t max_rows = kAllRows);

/// One line. A number that is undefined, infinite or undetermined is null.
std::string to_json(const EffectReport& report);

}  // namespace hyperdo
