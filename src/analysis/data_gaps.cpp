#include "analysis/data_gaps.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "infer/guard.hpp"
#include "infer/unseen.hpp"

namespace hyperdo {
namespace {

/// Nothing bounds a mean that no row shows, so any probability beyond rounding can matter.
constexpr double kSmallestGapInMean = 1e-12;

struct FoundGap {
  DataGap gap;
  /// Otherwise the model may extrapolate from terms that the data determine.
  bool is_open;
};

GapMeasure by_queries(const Engine& engine, const Conditions& conditions,
                      const QueryOptions& options) {
  return [&](std::span<const VertexId> given, const auto& listed, bool are_unseen) {
    auto [probability, example] =
        unseen_share(unguarded(engine), given, listed, are_unseen, conditions, options);
    return DataGap{0, probability, std::move(example)};
  };
}

/// A variable that no row shows at all is hidden, or has a gap of its own. A measurement has no
/// totals.
bool is_never_seen(std::span<const double> totals, std::size_t state) {
  return !totals.empty() && totals[state] == 0 && std::ranges::max(totals) > 0;
}

/// In the order of the components.
std::vector<FoundGap> all_gaps(const Model& model, std::span<const VertexId> targets,
                               const Conditions& conditions, const GapMeasure& measure,
                               const Progress& progress) {
  if (!may_have_gaps(model)) return {};
  const FitRecord& record = *model.fit_record();
  const std::vector<ComponentFit>& components = record.components;
  const MechanismsRead read(under_policy(model, conditions).graph(), record, targets, conditions);
  Reporter reporter(progress, "looking for gaps in the data");
  std::vector<FoundGap> found;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const ComponentFit& fit = components[i];
    const bool has_means = fit.method == FitMethod::kGaussian;
    const double smallest = has_means ? kSmallestGapInMean : kSmallestGap;
    const auto is_read = std::bind_front(
        has_means && !targets.empty() ? &MechanismsRead::moves_targets : &MechanismsRead::has,
        &read);
    const auto add = [&](DataGap gap, std::vector<VertexId> variables, bool is_open) {
      reporter.report(static_cast<double>(i) / static_cast<double>(components.size()));
      gap.component = i;
      gap.variables = std::move(variables);
      if (gap.probability >= smallest) found.push_back({std::move(gap), is_open});
    };
    std::vector<VertexId> members = fit.members;
    std::erase_if(members, [&](VertexId v) { return !is_read(v); });
    if (!fit.unseen.empty() && !members.empty()) {
      add(measure(fit.parents, fit.unseen, true), members, fit.method == FitMethod::kClosedForm);
    }
    for (const auto& [member, given, seen] : fit.coverage) {
      // The engine refuses to read a mean that no row shows under any states.
      if (!is_read(member) || (has_means && given.empty())) continue;
      add(measure(given, seen, false), {member}, true);
    }
    // Only the prior says which parents or neighbours would produce such evidence.
    for (const auto& [variable, state, value] : conditions.given) {
      if (std::ranges::count(members, variable) == 0 || !read.moves_targets(variable)) continue;
      if (!is_never_seen(record.state_totals[variable], state)) continue;
      add({0, 1, {{variable, state}}}, {variable}, true);
    }
  }
  return found;
}

}  // namespace

bool may_have_gaps(const Model& model) {
  const auto has_some = [](const ComponentFit& fit) {
    return !fit.unseen.empty() || !fit.coverage.empty();
  };
  const auto lacks_a_state = [](const std::vector<double>& totals) {
    return is_never_seen(totals, std::ranges::min_element(totals) - totals.begin());
  };
  const FitRecord* record = model.fit_record();
  return record != nullptr && (std::ranges::any_of(record->components, has_some) ||
                               std::ranges::any_of(record->state_totals, lacks_a_state));
}

std::vector<DataGap> data_gaps(const Engine& engine, std::span<const VertexId> targets,
                               const Conditions& conditions, const QueryOptions& options) {
  std::vector<DataGap> gaps;
  for (auto& [gap, is_open] : all_gaps(engine.model(), targets, conditions,
                                       by_queries(engine, conditions, options), options.progress)) {
    if (gaps.empty() || gaps.back().component != gap.component) {
      gaps.push_back(std::move(gap));
    } else if (gap.probability > gaps.back().probability + 1e-9) {
      gaps.back() = std::move(gap);
    }
  }
  std::ranges::stable_sort(gaps, std::greater(), &DataGap::probability);
  return gaps;
}

std::vector<double> open_shares(const Engine& engine,
                                std::span<const std::vector<VertexId>> targets,
                                const Conditions& conditions, const QueryOptions& options) {
  return gap_sizes(engine.model(), targets, conditions, by_queries(engine, conditions, options),
                   options.progress)
      .open_shares;
}

std::vector<std::vector<VertexId>> each_variable_alone(const Outcome& outcome) {
  std::vector<std::vector<VertexId>> targets;
  for (const VertexId variable : outcome_variables(outcome)) targets.push_back({variable});
  return targets;
}

double open_expectation(const Engine& engine, const Outcome& outcome, const Conditions& conditions,
                        const QueryOptions& options) {
  const auto targets = each_variable_alone(outcome);
  const std::vector<double> shares = open_shares(engine, targets, conditions, options);
  double open = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] > 0)
      open += shares[i] * reach_of_gaps(engine, targets[i][0], conditions, options);
  }
  return open;
}

double reach_of_gaps(const Engine& engine, VertexId variable, const Conditions& conditions,
                     const QueryOptions& options) {
  if (!engine.model().is_measurement(variable)) return 1;
  const auto mean = [](const Mixture::Part& part) { return part.means[0]; };
  const auto [least, most] =
      std::ranges::minmax(engine.mixture({&variable, 1}, conditions, options).parts, {}, mean);
  return mean(most) - mean(least);
}

GapSizes gap_sizes(const Model& model, std::span<const std::vector<VertexId>> targets,
                   const Conditions& conditions, const GapMeasure& measure,
                   const Progress& progress) {
  std::vector<VertexId> all;
  for (const std::vector<VertexId>& some : targets) all.insert(all.end(), some.begin(), some.end());
  const std::vector<FoundGap> found = all_gaps(model, all, conditions, measure, progress);
  std::vector<double> shares(targets.size());
  if (found.empty()) return {0, std::move(shares)};
  const Model changed = under_policy(model, conditions);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const MechanismsRead read(changed.graph(), *model.fit_record(), targets[i], conditions);
    const auto matters = [&](VertexId v) {
      return targets[i].empty() ? read.has(v) : read.moves_targets(v);
    };
    std::map<std::size_t, double> largest;  // A component's gaps mostly describe the same rows.
    for (const auto& [gap, is_open] : found) {
      if (!is_open || std::ranges::none_of(gap.variables, matters)) continue;
      largest[gap.component] = std::max(largest[gap.component], gap.probability);
    }
    for (const auto& [component, share] : largest) shares[i] = std::min(1.0, shares[i] + share);
  }
  const auto probability = [](const FoundGap& one) { return one.gap.probability; };
  return {probability(std::ranges::max(found, {}, probability)), std::move(shares)};
}

}  // namespace hyperdo
