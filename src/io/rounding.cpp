#include "io/rounding.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/source.hpp"

namespace hyperdo {
namespace {

int significant_digits(double value) {
  std::array<char, 32> text{};
  char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific)
          .ptr;
  return static_cast<int>(std::count_if(text.data(), std::find(text.data(), end, 'e'), is_digit));
}

}  // namespace

bool is_rounded_distribution(std::span<const double> row) {
  constexpr double kAlwaysRounding = 1e-4;  // Covers single precision that was printed in full.
  constexpr double kNeverRounding = 0.02;
  const double miss = std::abs(std::reduce(row.begin(), row.end()) - 1);
  if (miss <= kAlwaysRounding) return true;
  int digits = 2;
  for (const double value : row) digits = std::max(digits, significant_digits(value));
  const double half_units = 0.5 * std::pow(10.0, -digits) * static_cast<double>(row.size());
  return miss <= std::min(half_units, kNeverRounding) + 1e-12;
}

void normalise(std::span<double> row) {
  const double sum = std::reduce(row.begin(), row.end());
  const double noise = std::numeric_limits<double>::epsilon() * static_cast<double>(row.size());
  if (std::abs(sum - 1) <= noise) return;
  for (double& value : row) value /= sum;
}

}  // namespace hyperdo
