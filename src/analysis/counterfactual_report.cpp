#include "hyperdo/analysis/counterfactual_report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "causal/twin_bounds.hpp"
#include "hyperdo/model/fit_record.hpp"

namespace hyperdo {
namespace {

using BoundsList = std::vector<std::optional<Bounds>>;

BoundsList listed_bounds(const Engine& engine, const CounterfactualQuestion& question,
                         const QueryOptions& options) {
  const std::vector<Bounds> bounds = counterfactual(engine, question, options);
  return {bounds.begin(), bounds.end()};
}

BoundsList listed_bounds(const Engine& engine, const CausationQuestion& question,
                         const QueryOptions& options) {
  const auto [necessity, sufficiency, both] = causation(engine, question, options);
  return {necessity, sufficiency, both};
}

/// `fit` in the ids of one copy of its component. Nothing if `intervene` has since cut it apart.
std::optional<ComponentFit> fit_of_copy(ComponentFit fit, const Twin& twin, ComponentId copy) {
  const std::span<const VertexId> members = twin.model.graph().members(copy);
  std::vector<VertexId> family = twin.model.graph().parents(copy);
  family.insert(family.end(), members.begin(), members.end());
  bool is_whole = true;
  const auto renumber = [&](VertexId& v) {
    const auto found = std::ranges::find(family, v, [&](VertexId own) { return twin.origin[own]; });
    is_whole = is_whole && found != family.end();
    if (is_whole) v = *found;
  };
  fit.members.assign(members.begin(), members.end());
  std::ranges::for_each(fit.parents, renumber);
  for (Coverage& coverage : fit.coverage) {
    renumber(coverage.member);
    std::ranges::for_each(coverage.given, renumber);
  }
  return is_whole ? std::optional(std::move(fit)) : std::nullopt;
}

/// The twin's model, in which each copy of a component lacks data where the original does.
Model twin_with_gaps(const Model& model, const Twin& twin) {
  std::vector<const ComponentFit*> fit_of(model.variable_count());
  for (const ComponentFit& fit : model.fit_record()->components) {
    for (const VertexId member : fit.members) fit_of[member] = &fit;
  }
  for (const VertexId v : model.fit_record()->set_since) fit_of[v] = nullptr;
  const Hypergraph& graph = twin.model.graph();
  FitRecord record;
  for (const VertexId v : twin.origin) record.state_totals.emplace_back(model.state_count(v));
  for (ComponentId copy; copy < graph.component_count(); ++copy) {
    const ComponentFit* fit = fit_of[twin.origin[graph.members(copy)[0]]];
    if (fit == nullptr || graph.hyperedges(copy).empty()) continue;
    if (auto own = fit_of_copy(*fit, twin, copy)) record.components.push_back(std::move(*own));
  }
  return twin.model.with_record(std::move(record));
}

/// The likeliest gap of each component. Those of the second world are weighed with the copies'
/// noise independent, which makes possible all that any coupling does.
Gaps gaps_in(const Model& model, std::span<const Worlds> all, const QueryOptions& options) {
  std::vector<NamedGap> found;
  if (model.fit_record() == nullptr) return found;
  for (const Worlds& worlds : all) {
    const Twin twin = twin_of(model, worlds);
    Gaps gaps =
        named_gaps(Engine(twin_with_gaps(model, twin)), twin.targets, twin.conditions, {}, options);
    if (!gaps) return std::nullopt;
    const auto rename = [&](std::string& name) {
      name = model.name(twin.origin[twin.model.id(name)]);
    };
    for (NamedGap& gap : *gaps) {
      std::ranges::for_each(gap.variables, rename);
      for (auto& parent : gap.example) rename(parent.first);
      const auto known = std::ranges::find(found, gap.variables, &NamedGap::variables);
      if (known == found.end()) {
        found.push_back(gap);
      } else if (gap.probability > known->probability) {
        *known = gap;
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &NamedGap::probability);
  return found;
}

/// For each target, how much of its bounds the data leave open.
std::vector<double> open_shares_in(const Model& model, const Worlds& worlds,
                                   const QueryOptions& options) {
  const Twin twin = twin_of(model, worlds);
  std::vector<std::vector<VertexId>> sets(twin.targets.size() + 1);
  for (std::size_t i = 0; i < twin.targets.size(); ++i) sets[i] = {twin.targets[i]};
  std::vector<double> shares =
      open_shares(Engine(twin_with_gaps(model, twin)), sets, twin.conditions, options);
  const double of_seen = shares.back();
  shares.pop_back();
  // Shared noise carries the mechanisms of what was seen to a target that they seem not to reach.
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (open_part(twin, twin.targets[i]).is_open[twin.targets[i]]) shares[i] += of_seen;
  }
  return shares;
}

bool needs_widening(const BoundsReport& report) {
  return report.intervals && report.gaps && !report.gaps->empty();
}

void widen_bounds(Intervals& intervals, std::size_t row, double share) {
  for (const std::size_t end : {2 * row, 2 * row + 1}) {
    intervals.lower[end] = std::max(0.0, intervals.lower[end] - share);
    intervals.upper[end] = std::min(1.0, intervals.upper[end] + share);
  }
}

template <class Asked>
BoundsReport with_intervals(const Engine& engine, const Asked& question,
                            std::optional<double> level, const QueryOptions& options) {
  BoundsReport report{listed_bounds(engine, question, options)};
  if (!level) return report;
  const auto ends = [&](const Engine& resample, const QueryOptions& own) {
    const BoundsList list = listed_bounds(resample, question, own);
    std::vector<double> numbers;
    for (std::size_t i = 0; i < list.size(); ++i) {
      const Bounds bounds = report.bounds[i] ? list[i].value_or(Bounds{NAN, NAN}) : Bounds();
      numbers.insert(numbers.end(), {bounds.lower, bounds.upper});
    }
    return numbers;
  };
  report.intervals = bootstrap_intervals(engine.model(), ends, *level, options);
  return report;
}

}  // namespace

BoundsReport report_bounds(const Engine& engine, const CounterfactualQuestion& question,
                           std::optional<double> level, const QueryOptions& options) {
  BoundsReport report = with_intervals(engine, question, level, options);
  const Worlds worlds = worlds_of(question);
  report.gaps = gaps_in(engine.model(), {&worlds, 1}, options);
  if (!needs_widening(report)) return report;
  const std::vector<double> shares = open_shares_in(engine.model(), worlds, options);
  for (std::size_t i = 0, row = 0; i < shares.size(); ++i) {
    for (std::size_t left = engine.model().state_count(question.targets[i]); left > 0; --left) {
      widen_bounds(*report.intervals, row++, shares[i]);
    }
  }
  return report;
}

BoundsReport report_bounds(const Engine& engine, const CausationQuestion& question,
                           std::optional<double> level, const QueryOptions& options) {
  BoundsReport report = with_intervals(engine, question, level, options);
  const auto [necessity, sufficiency, both] = worlds_of(engine.model(), question);
  // Necessity and sufficiency together read both interventions, in the whole subgroup.
  std::vector<Worlds> all{{{.given = question.seen}, both.second, both.targets},
                          {{.given = question.seen}, both.first.intervention, both.targets}};
  if (report.bounds[0]) all.push_back(necessity);
  if (report.bounds[1]) all.push_back(sufficiency);
  report.gaps = gaps_in(engine.model(), all, options);
  if (!needs_widening(report)) return report;
  const auto share_in = [&](const Worlds& worlds) {
    return open_shares_in(engine.model(), worlds, options)[0];
  };
  if (report.bounds[0]) widen_bounds(*report.intervals, 0, share_in(necessity));
  if (report.bounds[1]) widen_bounds(*report.intervals, 1, share_in(sufficiency));
  widen_bounds(*report.intervals, 2, share_in(all[0]) + share_in(all[1]));
  return report;
}

}  // namespace hyperdo
