#include "data/bin_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {

std::vector<std::string> bin_labels(std::span<const double> cuts) {
  std::vector<std::string> labels;
  std::string lower = "up";
  for (const double cut : cuts) {
    labels.push_back(fmt::format("{}_to_{}", lower, cut));
    lower = fmt::format("over_{}", cut);
  }
  labels.push_back(lower);
  return labels;
}

std::vector<double> cuts_named_by(std::span<const std::string> states) {
  if (states.empty() || !states.front().starts_with("up_to_")) return {};
  std::vector<double> cuts;
  for (const std::string_view state : states.first(states.size() - 1)) {
    const auto cut = number_in(state.substr(state.rfind('_') + 1));
    if (!cut || (!cuts.empty() && *cut <= cuts.back())) return {};
    cuts.push_back(*cut);
  }
  if (!std::ranges::equal(bin_labels(cuts), states)) return {};
  return cuts;
}

void check_cuts(std::string_view column, std::span<const double> cuts, std::size_t bins) {
  if (!std::ranges::all_of(cuts, [](double cut) { return std::isfinite(cut); }) ||
      std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end()) {
    throw InputError(fmt::format(
        "the cuts of '{}' must be finite and increase; list only those between bins, lowest first",
        column));
  }
  if (bins == cuts.size() + 1) return;
  throw InputError(fmt::format(
      "'{}' has {} states, but its cuts make {} bins; declare one for each bin, or none", column,
      bins, cuts.size() + 1));
}

void assign_bins(std::span<const double> values, std::span<const double> cuts,
                 std::vector<Code>& codes) {
  constexpr std::size_t kFewCuts =
      16;  // Counting so few beats a search, whose branches are random.
  codes.resize(values.size(), kMissingCode);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    if (std::isnan(value)) continue;
    std::ptrdiff_t bin = 0;
    if (cuts.size() > kFewCuts) {
      bin = std::ranges::lower_bound(cuts, value) - cuts.begin();
    } else {
      for (const double cut : cuts) bin += static_cast<std::ptrdiff_t>(cut < value);
    }
    codes[i] = static_cast<Code>(bin);
  }
}

}  // namespace hyperdo
