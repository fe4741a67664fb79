#pragma once

#include <optional>
#include <string>

#include "hyperdo/analysis/network.hpp"

namespace hyperdo {

std::string to_text(const NetworkSummary& summary);
std::string to_html(const NetworkSummary& summary);
std::string to_text(const NetworkEffects& effects);
std::string to_html(const NetworkEffects& effects);

/// One line of JSON. A number that is absent is null.
std::string to_json(const NetworkEffects& effects);
/// The effects, if any, go under "effects".
std::string to_json(const NetworkSummary& summary,
                    const std::optional<NetworkEffects>& effects = {});

}  // namespace hyperdo
