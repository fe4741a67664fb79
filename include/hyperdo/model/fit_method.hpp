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

/// Likewise for each kind of Coefficient.
inline constexpr std::array<std::string_view, 4> kCoefficientNames{
    "intercept", "slope", "partial_correlation", "variance"};

constexpr std::string_view name_of(Coefficient::Kind kind) {
  return kCoefficientNames[static_cast<std::size_t>(kind)];
}

}  // namespace hyperdo
