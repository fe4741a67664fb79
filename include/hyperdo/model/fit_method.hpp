#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {

/// As files and JSON spell each FitMethod, in its order.
inline constexpr std::array<std::string_view, 5> kFitMethodNames{
    "closed_form", "likelihood", "pseudo_likelihood", "noisy", "gaussian"};

constexpr std::string_view name_of(FitMethod method) {
  return kFitMethodNames[static_cast<std::size_t>(method)];
}

}  // namespace hyperdo
