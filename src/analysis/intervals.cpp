#include "hyperdo/analysis/intervals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/parallel.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

/// The value at rank (count + 1) * share, between the two nearest.
double percentile(std::span<const double> sorted, double share) {
  const auto last = static_cast<double>(sorted.size() - 1);
  const double rank = std::clamp(share * (last + 2) - 1, 0.0, last);
  const double below = sorted[static_cast<std::size_t>(rank)];
  const double above = sorted[static_cast<std::size_t>(std::ceil(rank))];
  return below == above || std::isinf(below) ? below
                                             : std::lerp(below, above, rank - std::floor(rank));
}

std::size_t resample_count(const Model& model) {
  return model.fit_record() != nullptr ? model.fit_record()->resamples.size() : 0;
}

}  // namespace

double fewest_resamples(double level) {
  if (!(level > 0 && level < 1)) {
    throw InputError(fmt::format("the interval's level is {}; give one such as 0.95", level));
  }
  return std::ceil(2 / (1 - level) - 1 - 1e-9);
}

void require_resamples(std::size_t count, double level) {
  const double fewest = fewest_resamples(level);
  if (static_cast<double>(count) < fewest) {
    throw InputError(fmt::format(
        "an interval at level {} needs at least {} bootstrap resamples, and this model has {}; fit "
        "it with --bootstrap 1000 (bootstrap=1000 in Python)",
        level, fewest, count));
  }
}

std::vector<std::vector<double>> resampled_values(const Model& model, const Statistic& statistic,
                                                  const QueryOptions& options) {
  const FitRecord* record = model.fit_record();
  const std::size_t count = resample_count(model);
  std::vector<std::vector<double>> values(count);
  const double memory_each = options.memory_limit / static_cast<double>(threads());
  run_jobs(count, "intervals", options.progress, [&](std::size_t i, const Progress& heartbeat) {
    try {
      values[i] =
          statistic(Engine(model.with_tables(record->resamples[i])), {memory_each, heartbeat});
    } catch (const NoAnswerError& error) {
      throw NoAnswerError(fmt::format(
          "there is no interval, since some resamples have no answer; a fit with a prior avoids "
          "that. In one: {}",
          error.what()));
    }
  });
  return values;
}

std::pair<double, double> percentile_interval(std::vector<double> values, double level) {
  const double tail = (1 - level) / 2;
  std::ranges::sort(values);
  return {percentile(values, tail), percentile(values, 1 - tail)};
}

Intervals bootstrap_intervals(const Model& model, const Statistic& statistic, double level,
                              const QueryOptions& options) {
  const std::size_t count = resample_count(model);
  require_resamples(count, level);
  const std::vector<std::vector<double>> values = resampled_values(model, statistic, options);
  Intervals intervals{level, count, {}, {}};
  std::vector<double> column(count);
  for (std::size_t j = 0; j < values[0].size(); ++j) {
    for (std::size_t i = 0; i < count; ++i) column[i] = values[i].at(j);
    if (std::ranges::any_of(column, [](double value) { return std::isnan(value); })) {
      throw NoAnswerError(
          "there is no interval, since the statistic is undefined in some resamples");
    }
    const auto [lower, upper] = percentile_interval(column, level);
    intervals.lower.push_back(lower);
    intervals.upper.push_back(upper);
  }
  return intervals;
}

}  // namespace hyperdo
