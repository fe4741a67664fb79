#include "analysis/network_effects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "analysis/network_question.hpp"
#include "core/jobs.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/core/error.hpp"
#include "infer/precision.hpp"

namespace hyperdo::networks {
namespace {

/// Fixed, so that results do not depend on the threads.
constexpr std::size_t kDrawBlocks = 4;
constexpr std::size_t kFewestDraws = 2 * kDrawBlocks * kLanes;
constexpr double kDefaultWork = 2e9;

using LaneMeans = std::array<Means, kLanes>;

double combined(const Means& weights, const Means& means) {
  return weights.all * means.all + weights.inside * means.inside + weights.outside * means.outside;
}

/// Draws a comparison's estimands under one set of parameters.
class EffectSampler {
 public:
  EffectSampler(const Layout& layout, std::span<const double> parameters,
                const Comparison& comparison, std::uint64_t seed, const Progress& progress)
      : layout_(layout),
        parameters_(parameters),
        comparison_(comparison),
        simulator_(layout, parameters, comparison.scenario, seed, progress) {
    if (!comparison.marked.empty()) return;
    Reporter reporter(progress, "sampling");
    Chains chains(layout.population.cells.size());
    const Progress heartbeat = [&](std::string_view, double) { reporter.report(0); };
    simulator_.draw(chains, 0, heartbeat, [&](std::size_t arm) {
      double sum = 0;
      for (const Means& means : policy_means(chains, arm)) sum += means.all;
      centres_.at(arm) = sum / kLanes;
    });
  }

  double work() const { return simulator_.work(); }

  /// Calls `add(estimand, lane, value)` for `count` jobs from `first`, which is not zero.
  template <class Add>
  void run(std::uint64_t first, std::size_t count, const Progress& heartbeat, Add add) const {
    Chains chains(layout_.population.cells.size());
    std::array<LaneMeans, 2> means;
    for (std::uint64_t job = first; job < first + count; ++job) {
      simulator_.draw(chains, job, heartbeat, [&](std::size_t arm) {
        means.at(arm) =
            comparison_.marked.empty() ? policy_means(chains, arm) : marked_means(chains, arm);
      });
      for (std::size_t q = 0; const Estimand& estimand : comparison_.estimands) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          add(q, lane,
              combined(estimand.first, means[0][lane]) + combined(estimand.second, means[1][lane]));
        }
        ++q;
      }
    }
  }

 private:
  using LaneCounts = std::array<std::uint32_t, kLanes>;

  /// How many units have both settings.
  LaneCounts count(const Chains& chains, const Setting& a, const Setting& b) const {
    LaneCounts counts{};
    const auto x = static_cast<Code>(a.state);
    const auto y = static_cast<Code>(b.state);
    for (Unit i = 0; i < layout_.units(); ++i) {
      const LaneStates& xs = chains.states[layout_.vertex(a.variable, i)];
      const LaneStates& ys = chains.states[layout_.vertex(b.variable, i)];
      for (std::size_t k = 0; k < kLanes; ++k)
        counts[k] += (xs[k] == x ? 1U : 0U) & (ys[k] == y ? 1U : 0U);
    }
    return counts;
  }

  /// Treatments are independent, so setting a unit's own is the same as seeing it. Dividing by the
  /// expected number of treated units, not the drawn one, leaves no bias; centring cuts the noise.
  LaneMeans policy_means(const Chains& chains, std::size_t arm) const {
    const Scenario& scenario = comparison_.scenario;
    const Setting treatment{scenario.treatment.value_or(VertexId()), StateId(scenario.treated)};
    const LaneCounts cases = count(chains, comparison_.outcome, comparison_.outcome);
    const LaneCounts treated = count(chains, treatment, treatment);
    const LaneCounts both = count(chains, comparison_.outcome, treatment);
    const auto units = static_cast<double>(layout_.units());
    const double share = scenario.arms[arm].share.value_or(0);
    const auto mean = [&](double found, double among, double expected) {
      return expected > 0 ? centres_.at(arm) + (found - centres_.at(arm) * among) / expected : 0;
    };
    LaneMeans means;
    for (std::size_t k = 0; k < kLanes; ++k) {
      means[k] = {cases[k] / units, mean(both[k], treated[k], share * units),
                  mean(cases[k] - both[k], units - treated[k], (1 - share) * units)};
    }
    return means;
  }

  /// The marked units may be few, so each counts by its probability given the rest of the draw.
  LaneMeans marked_means(const Chains& chains, std::size_t arm) const {
    const auto [variable, state, value] = comparison_.outcome;
    const LaneCounts cases = count(chains, comparison_.outcome, comparison_.outcome);
    const auto units = static_cast<double>(layout_.units());
    const auto marked = static_cast<double>(comparison_.marked.size());
    std::vector<Feature> features;
    std::vector<double> probabilities(layout_.size(variable));
    LaneMeans means;
    for (std::size_t k = 0; k < kLanes; ++k) {
      FeatureReader reader(layout_, *comparison_.scenario.arms[arm].ties, {{}, chains.states, k});
      double inside = 0;
      double outside = cases[k];
      for (const Unit i : comparison_.marked) {
        features.clear();
        reader.append(variable, i, features);
        conditional(features, parameters_, probabilities, 0);
        inside += probabilities[state];
        outside -= chains.states[layout_.vertex(variable, i)][k] == state ? 1 : 0;
      }
      means[k] = {(inside + outside) / units, inside / marked,
                  outside / std::max(units - marked, 1.0)};
    }
    return means;
  }

  const Layout& layout_;
  std::span<const double> parameters_;
  const Comparison& comparison_;
  Simulator simulator_;
  std::array<double, 2> centres_{};
};

/// Doubles the draws until the errors are small enough, or the next round would be too many.
void estimate_to_precision(const EffectSampler& sampler, const Comparison& comparison,
                           const NetworkQuestion& question, double units, NetworkEffects& effects) {
  const std::span<const Estimand> estimands = comparison.estimands;
  const double most = question.max_draws ? static_cast<double>(*question.max_draws)
                                         : kLanes * kDefaultWork / (sampler.work() + 1000);
  const auto round = [&](std::size_t steps) {
    std::vector<Trace> traces(kDrawBlocks, Trace(estimands.size()));
    run_jobs(kDrawBlocks, "sampling", question.progress,
             [&](std::size_t b, const Progress& heartbeat) {
               sampler.run(
                   1 + effects.draws / kLanes + b * steps, steps, heartbeat,
                   [&](std::size_t q, std::size_t lane, double x) { traces[b].add(q, lane, x); });
             });
    effects.draws += kDrawBlocks * steps * kLanes;
    return traces;
  };
  std::vector<Trace> first = round(1);
  for (std::size_t steps = 1;; steps *= 2) {
    const std::vector<Trace> second = round(steps);
    effects.estimates.clear();
    effects.is_precise = true;
    for (std::size_t q = 0; q < estimands.size(); ++q) {
      const double one_case = std::max(estimands[q].first.all, 1.0) / units;
      const SampledMean mean = Trace::summary(first, second, q, steps, one_case);
      effects.estimates.push_back(
          {estimands[q].name, estimands[q].meaning, mean.value, mean.standard_error});
      effects.is_precise &= 2 * mean.standard_error <= question.precision * estimands[q].slack;
    }
    if (effects.is_precise || static_cast<double>(2 * effects.draws) > most) return;
    for (std::size_t b = 0; b < kDrawBlocks; ++b) first[b].absorb(second[b]);
  }
}

/// Each resample moves the estimates by as much as it moves a few draws that keep their random
/// numbers, which takes far less noise into the interval than fresh draws would.
void add_intervals(const FittedNetwork& network, const Comparison& comparison,
                   const NetworkQuestion& question, NetworkEffects& effects) {
  const Layout& layout = network.layout;
  const double share = question.share.value_or(0.5);
  const double fewest = !comparison.marked.empty()
                            ? static_cast<double>(comparison.marked.size())
                            : static_cast<double>(layout.units()) *
                                  (share > 0 && share < 1 ? std::min(share, 1 - share) : 1);
  const auto steps = static_cast<std::size_t>(std::ceil(std::min(256 / fewest, 64.0)));
  const std::size_t count = network.resamples.size();
  std::vector<std::vector<double>> means(effects.estimates.size(), std::vector<double>(count + 1));
  run_jobs(count + 1, "intervals", question.progress,
           [&](std::size_t r, const Progress& heartbeat) {
             const Estimates& estimates = r < count ? network.resamples[r] : network.estimates;
             try {
               require_determined(layout, estimates, comparison.scenario);
               EffectSampler(layout, estimates.values, comparison, question.seed, heartbeat)
                   .run(1, steps, heartbeat, [&](std::size_t q, std::size_t, double x) {
                     means[q][r] += x / static_cast<double>(steps * kLanes);
                   });
             } catch (const NoAnswerError&) {
               for (std::vector<double>& column : means) column[r] = NAN;
             }
           });
  for (std::size_t q = 0; NetworkEstimate & estimate : effects.estimates) {
    std::vector<double>& column = means[q++];
    const double shift = estimate.value - column.back();
    column.pop_back();
    for (double& value : column) value += shift;
    std::tie(estimate.lower, estimate.upper) = open_interval(column, effects.level);
  }
  if (const auto lost = std::ranges::count_if(means[0], [](double x) { return std::isnan(x); })) {
    effects.notes.push_back(fmt::format(
        "{} of {} resamples left a parameter undetermined or did not mix. They count against both "
        "ends of an interval, which is absent if they are too many.",
        lost, count));
  }
}

}  // namespace

void require_determined(const Layout& layout, const Estimates& estimates,
                        const Scenario& scenario) {
  std::vector<std::string> open;
  for (const std::size_t stage : stages_drawn(layout, scenario)) {
    for (const std::size_t t : layout.unit.stages[stage].terms) {
      for (std::size_t p = layout.starts[t]; p < layout.starts[t + 1]; ++p) {
        if (!estimates.is_determined[p]) open.push_back("'" + layout.names[p] + "'");
      }
    }
  }
  if (open.empty()) return;
  throw NoAnswerError(fmt::format(
      "the answer depends on {}, which the data do not determine. Remove such terms, merge rare "
      "states, or give the terms values in the template",
      listed(open)));
}

std::pair<std::optional<double>, std::optional<double>> open_interval(
    std::span<const double> values, double level) {
  const auto bound = [&](double side) -> std::optional<double> {
    std::vector<double> filled(values.begin(), values.end());
    std::ranges::replace_if(
        filled, [](double x) { return std::isnan(x); }, side * HUGE_VAL);
    const auto [lower, upper] = percentile_interval(std::move(filled), level);
    const double found = side < 0 ? lower : upper;
    return std::isfinite(found) ? std::optional(found) : std::nullopt;
  };
  return {bound(-1), bound(1)};
}

NetworkEffects effects_in(const FittedNetwork& network, const NetworkQuestion& question) {
  const Layout& layout = network.layout;
  if (question.max_draws.value_or(kFewestDraws) < kFewestDraws) {
    throw InputError(fmt::format("allow at least {} draws", kFewestDraws));
  }
  const Comparison comparison = comparison_for(layout, question, network.ends);
  require_determined(layout, network.estimates, comparison.scenario);
  NetworkEffects effects{.question = comparison.words,
                         .resamples = network.resamples.size(),
                         .level = network.summary.level,
                         .notes = comparison.notes};
  estimate_to_precision(
      EffectSampler(layout, network.estimates.values, comparison, question.seed, question.progress),
      comparison, question, static_cast<double>(layout.units()), effects);
  if (!effects.is_precise) {
    effects.notes.push_back(fmt::format(
        "The draws ended short of the precision {}; --max-draws (max_draws in Python) allows more.",
        question.precision));
  }
  if (!network.resamples.empty()) {
    add_intervals(network, comparison, question, effects);
  } else if (network.summary.estimator != "given") {
    effects.notes.emplace_back(
        "The errors are the simulation's alone. For the uncertainty of the fit, add --interval "
        "(interval=0.95 in Python).");
  }
  return effects;
}

}  // namespace hyperdo::networks
