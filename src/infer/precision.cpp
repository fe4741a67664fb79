#include "infer/precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/jobs.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

[[noreturn]] void fail_to_mix(const PrecisionGoal& goal, std::size_t quantity, double r_hat,
                              std::size_t steps) {
  throw NoAnswerError(fmt::format(
      "the sampler has not mixed: after {} steps, chains from different starts still disagree{} "
      "(R-hat is {:.3g}, and must be at most {}). {}",
      steps, goal.name ? " on " + goal.name(quantity) : "", r_hat, goal.largest_r_hat,
      goal.remedy));
}

void require_reachable(double precision, double error, double draws) {
  constexpr double kMostDraws = 1e11;
  const double needed = draws * (error / precision) * (error / precision);
  if (needed <= kMostDraws) return;
  throw LimitError(fmt::format(
      "a precision of {} would take about {:.0e} draws, and the limit is {:.0e}; ask for a larger "
      "standard error",
      precision, needed, kMostDraws));
}

}  // namespace

void Trace::absorb(const Trace& other) {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums_[i][lane] += other.sums_[i][lane];
    squares_[i] += other.squares_[i];
  }
}

SampledMean Trace::summary(std::span<const Trace> first, std::span<const Trace> second,
                           std::size_t quantity, std::size_t steps, double jump,
                           bool is_independent) {
  const auto length = static_cast<double>(steps);
  const auto chains = static_cast<double>(first.size() * kLanes);
  const double draws = 2 * length * chains;
  double mean = 0;
  double mean_square = 0;
  for (const auto& half : {first, second}) {
    for (const Trace& trace : half) {
      for (const double sum : trace.sums_[quantity]) mean += sum;
      mean_square += trace.squares_[quantity];
    }
  }
  mean /= draws;
  mean_square /= draws;

  double of_halves = 0;
  double of_chains = 0;
  for (std::size_t block = 0; block < first.size(); ++block) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double early = first[block].sums_[quantity][lane] / length - mean;
      const double late = second[block].sums_[quantity][lane] / length - mean;
      of_halves += early * early + late * late;
      of_chains += (early + late) * (early + late) / 4;
    }
  }
  const double unseen = 2 * (jump / draws) * (jump / draws);  // Two errors are then about 3 / n.
  const double variance = mean_square - mean * mean;
  if (variance <= 1e-12 * mean_square) return {mean, std::sqrt(unseen), draws, 1};

  const double within = std::max(0.0, variance - of_halves / (2 * chains));
  const double pooled = within + of_halves / (2 * chains - 1);
  const double squared_error =
      std::max(is_independent ? 0 : of_chains / (chains - 1) / chains, variance / draws);
  return {mean, std::sqrt(squared_error + unseen), variance / squared_error,
          within > 0 ? std::sqrt(pooled / (within * length / (length - 1)))
                     : std::numeric_limits<double>::infinity()};
}

PreciseMeans run_to_precision(const PrecisionGoal& goal, const AdvanceChains& advance,
                              const Progress& progress) {
  if (!(goal.precision > 0)) {
    throw InputError(fmt::format(
        "the precision is {}; give the largest standard error that will do, such as 0.005",
        goal.precision));
  }
  std::size_t taken = 0;
  const auto run = [&](std::vector<Trace>& traces, std::size_t steps) {
    traces.assign(goal.blocks, Trace(goal.quantities));
    run_jobs(goal.blocks, "sampling", progress, [&](std::size_t block, const Progress& heartbeat) {
      advance(block, steps, traces[block], heartbeat);
    });
    taken += steps;
  };
  std::vector<Trace> first;
  std::vector<Trace> second;
  std::size_t half = std::max<std::size_t>(goal.burn_in, 2);
  run(first, half);
  run(first, half);
  std::vector<SampledMean> means(goal.quantities);
  while (true) {
    run(second, half);
    double error = 0;
    for (std::size_t i = 0; i < means.size(); ++i) {
      means[i] = Trace::summary(first, second, i, half, goal.jump, goal.is_independent);
      error = std::max(error, means[i].standard_error);
    }
    const auto worst = std::ranges::max_element(means, {}, &SampledMean::r_hat);
    if (worst != means.end() && worst->r_hat > goal.largest_r_hat) {
      if (3 * taken > goal.most_steps_to_mix)
        fail_to_mix(goal, worst - means.begin(), worst->r_hat, taken);
      half = taken;  // All so far becomes burn-in.
      run(first, half);
      continue;
    }
    if (error <= goal.precision) return {means, taken - 2 * half, 2 * half};
    require_reachable(goal.precision, error, static_cast<double>(2 * half * goal.blocks * kLanes));
    for (std::size_t block = 0; block < goal.blocks; ++block) first[block].absorb(second[block]);
    half *= 2;
  }
}

}  // namespace hyperdo
