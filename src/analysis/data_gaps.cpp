#include "analysis/data_gaps.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/analysis/intervals.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "infer/guard.hpp"

namespace hyperdo {
namespace {

/// The model whose graph a query follows. A shift changes no component.
Model under_policy(const Model& model, const Conditions& conditions) {
  return conditions.policy.empty() ? model : intervened_model(model, conditions);
}

/// The fitted mechanisms that a query reads. A shift keeps its variable's; a policy replaces it.
class MechanismsRead {
 public:
  /// `graph` is that of the model `under_policy`.
  MechanismsRead(const Hypergraph& graph, const FitRecord& record,
                 std::span<const VertexId> targets, const Conditions& conditions)
      : is_read_(graph.vertex_count()), moves_targets_(graph.vertex_count()) {
    std::vector<VertexId> seeds(targets.begin(), targets.end());
    std::vector<VertexId> fixed;
    fixed.reserve(conditions.intervention.size() + conditions.given.size());
    for (const Setting& setting : conditions.intervention) fixed.push_back(setting.variable);
    const std::vector<bool> is_set = flags_of(graph, fixed);
    for (const Setting& setting : conditions.given) {
      fixed.push_back(seeds.emplace_back(setting.variable));
    }
    for (const Likelihood& weights : conditions.likelihoods) seeds.push_back(weights.variable);
    flags_of(graph, seeds);  // Refuses an unknown id.
    const Components components = anterior_components(graph, seeds, is_set);

    // Each component ties together those of its members and parents that are not fixed.
    const std::vector<bool> is_fixed = flags_of(graph, fixed);
    DisjointSets linked(graph.vertex_count());
    std::vector<std::optional<VertexId>> anchors(components.size());
    for (std::size_t i = 0; i < components.size(); ++i) {
      for (const HyperedgeId edge : components.hyperedges[i]) {
        for (const VertexId v : graph.scope(edge)) {
          if (is_fixed[v]) continue;
          linked.join(v, anchors[i].value_or(v));
          anchors[i] = v;
        }
      }
    }
    std::vector<bool> has_target(graph.vertex_count());
    for (const VertexId target : targets) has_target[linked.first(target)] = true;
    for (std::size_t i = 0; i < components.size(); ++i) {
      const std::optional<VertexId> anchor = anchors[i];
      for (const VertexId member : components.members[i]) {
        is_read_[member] = true;
        moves_targets_[member] = anchor && has_target[linked.first(*anchor)];
      }
    }
    for (const auto& replaced : {governed_by(conditions.policy), record.set_since}) {
      for (const VertexId v : replaced) is_read_[v] = false;
    }
  }

  bool has(VertexId member) const { return is_read_[member]; }
  /// False if the evidence screens it off, so that it affects only the evidence's probability.
  bool moves_targets(VertexId member) const { return is_read_[member] && moves_targets_[member]; }

 private:
  std::vector<bool> is_read_;
  std::vector<bool> moves_targets_;
};

struct FoundGap {
  DataGap gap;
  /// Otherwise the model may extrapolate from terms that the data determine.
  bool is_open;
};

/// `listed` are the settings of `given` that are unseen, or else those that are seen.
DataGap gap_among(const Engine& engine, std::span<const VertexId> given,
                  std::span<const std::uint64_t> listed, bool are_unseen,
                  const Conditions& conditions, const QueryOptions& options) {
  std::vector<double> chances = unguarded(engine).joint(given, conditions, options).probabilities;
  std::vector<double> of_listed(chances.size());
  for (const std::uint64_t index : listed) std::swap(chances[index], of_listed[index]);
  const std::vector<double>& unseen = are_unseen ? of_listed : chances;
  DataGap gap{0, std::accumulate(unseen.begin(), unseen.end(), 0.0),
              std::vector<Setting>(given.size())};
  std::size_t likeliest = std::ranges::max_element(unseen) - unseen.begin();
  for (std::size_t i = given.size(); i-- > 0;) {
    const std::size_t states = engine.model().state_count(given[i]);
    gap.example[i] = {given[i], StateId(likeliest % states)};
    likeliest /= states;
  }
  return gap;
}

GapMeasure by_queries(const Engine& engine, const Conditions& conditions,
                      const QueryOptions& options) {
  return [&](std::span<const VertexId> given, const auto& listed, bool are_unseen) {
    return gap_among(engine, given, listed, are_unseen, conditions, options);
  };
}

/// A variable that no row shows at all is hidden, or has a gap of its own.
bool is_never_seen(std::span<const double> totals, std::size_t state) {
  return totals[state] == 0 && std::ranges::max(totals) > 0;
}

/// In the order of the components.
std::vector<FoundGap> all_gaps(const Model& model, std::span<const VertexId> targets,
                               const Conditions& conditions, const GapMeasure& measure,
                               const Progress& progress) {
  constexpr double kWorthSaying = 0.01;
  if (!may_have_gaps(model)) return {};
  const FitRecord& record = *model.fit_record();
  const std::vector<ComponentFit>& components = record.components;
  const MechanismsRead read(under_policy(model, conditions).graph(), record, targets, conditions);
  Reporter reporter(progress, "looking for gaps in the data");
  std::vector<FoundGap> found;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const ComponentFit& fit = components[i];
    const auto add = [&](DataGap gap, std::vector<VertexId> variables, bool is_open) {
      reporter.report(static_cast<double>(i) / static_cast<double>(components.size()));
      gap.component = i;
      gap.variables = std::move(variables);
      if (gap.probability >= kWorthSaying) found.push_back({std::move(gap), is_open});
    };
    std::vector<VertexId> members = fit.members;
    std::erase_if(members, [&](VertexId v) { return !read.has(v); });
    if (!fit.unseen.empty() && !members.empty()) {
      add(measure(fit.parents, fit.unseen, true), members, fit.method == FitMethod::kClosedForm);
    }
    for (const auto& [member, given, seen] : fit.coverage) {
      if (!read.has(member)) continue;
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
  const std::vector<double> shares =
      open_shares(engine, each_variable_alone(outcome), conditions, options);
  return std::reduce(shares.begin(), shares.end());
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
