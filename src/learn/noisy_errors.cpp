#include "learn/noisy_errors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace hyperdo {
namespace {

constexpr double kNoLink = std::numeric_limits<double>::quiet_NaN();

/// The sum of each entry's squared rates of change along the directions.
std::vector<double> squared_changes(std::span<const std::vector<double>> directions,
                                    const NoisyLayout& layout, std::span<const double> links,
                                    std::size_t first) {
  std::vector<double> sums(links.size());
  for (const std::vector<double>& direction : directions) {
    for (std::size_t i = 0; i < layout.free_rows.size(); ++i) {
      const std::size_t row = layout.free_rows[i];
      const auto step = [&](std::size_t level) {
        return level == 0 ? 0 : direction[first + i * (layout.width - 1) + level - 1];
      };
      double mean = 0;
      for (std::size_t level = 0; level < layout.width; ++level) {
        mean += links[layout.entry(row, level)] * step(level);
      }
      for (std::size_t level = 0; level < layout.width; ++level) {
        const std::size_t at = layout.entry(row, level);
        sums[at] += std::pow(links[at] * (step(level) - mean), 2);
      }
    }
  }
  return sums;
}

/// A flag for each row of the links: whether no row of data shows it with the effect.
std::vector<bool> unseen_links(const FittedComponent& component, const ComponentFit& fit) {
  std::map<VertexId, const Coverage*> gaps;
  bool never_responds = false;
  for (const Coverage& coverage : fit.coverage) {
    never_responds |= coverage.given.empty();
    if (!coverage.given.empty()) gaps[coverage.given[0]] = &coverage;
  }
  std::vector<bool> flags;
  for (std::size_t v = 0; v < component.first_member; ++v) {
    const Coverage* gap = gaps[component.variables[v]];
    for (std::uint64_t state = 0; state < component.sizes[v]; ++state) {
      flags.push_back(never_responds ||
                      (gap != nullptr && !std::ranges::binary_search(gap->seen, state)));
    }
  }
  flags.push_back(never_responds);
  return flags;
}

}  // namespace

std::vector<double> link_variances(const Curvature& curvature, const NoisyLayout& layout,
                                   std::span<const double> links, std::size_t first) {
  std::vector<double> variances = squared_changes(curvature.whitening, layout, links, first);
  const std::vector<double> drifts = squared_changes(curvature.flat, layout, links, first);
  for (std::size_t at = 0; at < links.size(); ++at) {
    const double room = std::min(links[at], 1 - links[at]);
    const double drift = std::sqrt(drifts[at]);
    if (room <= std::max({1e-12, 10 * drift, 0.1 * std::sqrt(variances[at])})) {
      variances[at] = kNoLink;
    }
    if (drift > 3e-3) variances[at] = std::numeric_limits<double>::infinity();
  }
  return variances;
}

void record_links(const FittedComponent& component, std::span<const double> links,
                  std::vector<double> variances, ComponentFit& fit) {
  const NoisyLayout& layout = *component.noisy;
  variances.resize(links.size(), kNoLink);
  const std::vector<bool> is_unseen = unseen_links(component, fit);
  fit.links.assign(links.begin(), links.end());
  fit.link_errors.assign(links.size(), 0);
  for (const std::size_t row : layout.free_rows) {
    for (std::size_t at = row * layout.width; at < (row + 1) * layout.width; ++at) {
      fit.link_errors[at] = std::sqrt(variances[at]);
      if (is_unseen[row] || std::isinf(variances[at]))
        fit.links[at] = fit.link_errors[at] = kNoLink;
    }
  }
}

void add_link_spreads(std::span<const Tables> resamples, HyperedgeId edge, ComponentFit& fit) {
  const auto count = static_cast<double>(resamples.size());
  for (std::size_t at = 0; count > 1 && at < fit.links.size(); ++at) {
    if (std::isnan(fit.links[at]) || !std::isnan(fit.link_errors[at])) continue;
    double mean = 0;
    for (const Tables& tables : resamples) mean += tables[edge][at] / count;
    double squares = 0;
    for (const Tables& tables : resamples) squares += std::pow(tables[edge][at] - mean, 2);
    // A link that is at 0 or 1 in every resample is not thereby known exactly.
    const double error = std::sqrt(squares / (count - 1));
    if (error > 1e-9) fit.link_errors[at] = error;
  }
}

}  // namespace hyperdo
