#include "hyperdo/view/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hyperdo {

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  // fmt knows which characters print. Its quotes, and the escapes that they need, are undone.
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '\\' || quoted[i + 1] == '"')) ++i;
    result += quoted[i];
  }
  return result;
}

std::string format_probability(double probability) {
  const bool plain = probability == 0 || (probability >= 1e-4 && probability < 1e6);
  return plain ? fmt::format("{:.6f}", probability) : fmt::format("{:.3e}", probability);
}

std::string format_log_probability(double log_probability) {
  if (std::abs(log_probability) < 700 || !std::isfinite(log_probability)) {
    return format_probability(std::exp(log_probability));
  }
  const double log10 = log_probability / std::numbers::ln10;
  double exponent = std::floor(log10);
  double mantissa = std::pow(10, log10 - exponent);
  if (mantissa >= 9.9995) {
    mantissa = 1;
    ++exponent;
  }
  return fmt::format("{:.3f}e{:+.0f}", mantissa, exponent);
}

}  // namespace hyperdo
