#pragma once

#include <cstdint>
#include <string_view>

namespace hyperdo {

/// How a table's columns are taken. kGaussian takes columns of numbers as measurements, unless
/// their states are declared, and the others as categories.
enum class Family : std::uint8_t { kCategorical, kGaussian };

/// "categorical" or "gaussian". Throws InputError for any other name.
Family family_named(std::string_view name);

}  // namespace hyperdo
