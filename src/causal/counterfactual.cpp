#include "hyperdo/causal/counterfactual.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "causal/twin_bounds.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/class_member.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/gaussian.hpp"

namespace hyperdo {
namespace {

/// Whether the variable's parents leave it only one state.
bool is_deterministic(const Model& model, VertexId variable) {
  const std::size_t count = model.state_count(variable);
  return std::ranges::any_of(model.graph().incoming(variable), [&](HyperedgeId edge) {
    const std::span<const double> table = model.numbers(edge);
    for (std::size_t start = 0; start < table.size(); start += count) {
      const auto is_possible = [](double value) { return value > 0; };
      if (std::ranges::count_if(table.subspan(start, count), is_possible) > 1) return false;
    }
    return true;
  });
}

/// The ancestors of the target and of the evidence.
std::vector<VertexId> involved_with(const Twin& twin, VertexId target) {
  std::vector<VertexId> seeds{target};
  for (const Setting& setting : twin.conditions.given) seeds.push_back(setting.variable);
  for (const Likelihood& soft : twin.conditions.likelihoods) seeds.push_back(soft.variable);
  return anterior(twin.model.graph(), seeds);
}

/// The twin has no record of the fit, so the engine cannot tell what the data leave open. Its
/// answers are safe if they read only observed margins and the tables of observed families.
void require_observed_mechanisms(const Model& model, const Twin& twin) {
  if (model.fit_record() == nullptr || model.fit_record()->hidden.empty()) return;
  const std::vector<bool> is_hidden = flags_of(model.graph(), model.fit_record()->hidden);
  const auto refuse = [&](VertexId hidden) {
    throw NoAnswerError(fmt::format(
        "this counterfactual would rest on '{}', which was hidden in the fit. Other tables for it "
        "can fit the data equally well and give another answer, so none is given; `identify` says "
        "which effects the data determine",
        model.name(hidden)));
  };
  // After `intervene`, not even the observed margins are those of the data.
  if (!model.fit_record()->set_since.empty()) refuse(model.fit_record()->hidden[0]);
  const auto require_observed = [&](VertexId v) {
    if (is_hidden[twin.origin[v]]) refuse(twin.origin[v]);
  };
  const Hypergraph& graph = twin.model.graph();
  for (const Setting& setting : twin.conditions.given) require_observed(setting.variable);
  for (const VertexId target : twin.targets) {
    require_observed(target);
    if (twin.first_copy[target] == target) continue;
    for (const VertexId v : involved_with(twin, target)) {
      if (!twin.is_affected[twin.origin[v]]) continue;
      for (const HyperedgeId edge : graph.incoming(v)) {
        std::ranges::for_each(graph.scope(edge), require_observed);
      }
    }
  }
}

/// What an intervention reaches, and so what is seen through it, differs between the members of a
/// class unless all edges on the way are decided.
void require_decided_mechanisms(const Model& model, const Twin& twin, const Worlds& worlds) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr || record->undecided.empty()) return;
  std::vector<VertexId> asked = worlds.targets;
  for (const Setting& seen : worlds.first.given) asked.push_back(seen.variable);
  for (const Likelihood& soft : worlds.first.likelihoods) asked.push_back(soft.variable);
  std::vector<VertexId> changed = record->set_since;
  for (const Setting& set : worlds.first.intervention) changed.push_back(set.variable);
  for (const Setting& set : worlds.second) changed.push_back(set.variable);
  for (VertexId v; v < twin.is_affected.size(); ++v) {
    if (twin.is_affected[v]) changed.push_back(v);
  }
  const auto edge = deciding_edge(model.graph(), record->undecided, asked, {}, changed);
  if (!edge) return;
  throw NoAnswerError(fmt::format(
      "this counterfactual may depend on the edge between '{}' and '{}', which the learned "
      "structure leaves undecided; learn with tiers or required edges",
      model.name(edge->first), model.name(edge->second)));
}

/// Whether the interventions can change nothing that was seen, which leaves an ordinary query.
bool is_ordinary(const Twin& twin, const Worlds& worlds) {
  const auto can_change = [&](const Setting& seen) {
    return twin.is_affected[seen.variable] ||
           std::ranges::count(worlds.second, seen.variable, &Setting::variable) > 0;
  };
  return worlds.first.likelihoods.empty() && std::ranges::none_of(worlds.first.given, can_change);
}

/// Makes a point of ends that differ only by rounding.
Bounds without_rounding(Bounds bounds) {
  constexpr double kRounding = 1e-13;
  const double upper = bounds.upper > 1 - kRounding ? 1 : std::max(0.0, bounds.upper);
  if (bounds.lower >= upper * (1 - kRounding)) return {upper, upper, true};
  return {bounds.lower < upper * kRounding ? 0 : bounds.lower, upper, bounds.is_sharp};
}

std::vector<Bounds> as_points(std::span<const double> probabilities) {
  std::vector<Bounds> points;
  for (const double p : probabilities) points.push_back(without_rounding({p, p}));
  return points;
}

/// The first world must be possible.
std::vector<Bounds> bounds_in(const Engine& engine, const Worlds& worlds,
                              const QueryOptions& options) {
  const Twin twin = twin_of(engine.model(), worlds);
  require_decided_mechanisms(engine.model(), twin, worlds);
  if (is_ordinary(twin, worlds)) {
    const Conditions conditions{worlds.second, worlds.first.given};
    return as_points(engine.marginals(worlds.targets, conditions, options).probabilities);
  }
  require_observed_mechanisms(engine.model(), twin);
  // Throws if the second world has no distribution.
  engine.marginals({}, {worlds.second}, options);

  const Engine twin_engine(twin.model);
  Reporter reporter(options.progress, "bounding counterfactuals");
  std::vector<std::vector<Bounds>> open(twin.targets.size());
  std::vector<VertexId> determined;
  for (std::size_t i = 0; i < open.size(); ++i) {
    reporter.report(static_cast<double>(i) / static_cast<double>(open.size()));
    const OpenPart part = open_part(twin, twin.targets[i]);
    if (!part.is_open[part.target]) {
      determined.push_back(part.target);
    } else if (auto coupled = coupled_bounds(twin_engine, twin, part, options)) {
      open[i] = std::move(*coupled);
    } else {
      open[i] = stratified_bounds(twin_engine, twin, part, options);
    }
  }
  const Marginals exact = twin_engine.marginals(determined, twin.conditions, options);
  std::vector<Bounds> all;
  std::size_t next = 0;
  for (const std::vector<Bounds>& found : open) {
    for (const Bounds& bounds : found.empty() ? as_points(exact.of(next++)) : found) {
      all.push_back(without_rounding(bounds));
    }
  }
  return all;
}

void require_unaffected_subgroup(const Model& model, const CausationQuestion& question) {
  const VertexId cause = question.cause.variable;
  if (cause == question.effect.variable) {
    throw InputError(fmt::format("'{}' is both the cause and the effect; name two variables",
                                 model.name(cause)));
  }
  std::vector<bool> is_barred = flags_of(model.graph(), descendants(model.graph(), {&cause, 1}));
  is_barred[cause] = is_barred[question.effect.variable] = true;
  for (const Setting& setting : question.seen) {
    require_known(model, setting);
    if (!is_barred[setting.variable]) continue;
    throw InputError(fmt::format(
        "'{}' cannot define a subgroup, since it is the cause, the effect or affected by the "
        "cause; remove it, or ask for the counterfactual itself",
        model.name(setting.variable)));
  }
}

}  // namespace

OpenPart open_part(const Twin& twin, VertexId target) {
  const Hypergraph& graph = twin.model.graph();
  const std::vector<bool> none(graph.vertex_count());
  OpenPart part{target, none, none, none, twin.conditions};
  for (const Setting& fixed : twin.conditions.intervention) part.is_constant[fixed.variable] = true;
  const auto is_open = [&](VertexId v) -> bool { return part.is_open[v]; };
  const std::vector<VertexId> involved = involved_with(twin, target);
  const std::vector<bool> is_involved = flags_of(graph, involved);
  for (const VertexId v : involved) {
    const VertexId first = twin.first_copy[v];
    if (first != v && is_involved[first] && !is_deterministic(twin.model, v)) {
      part.is_paired[v] = part.is_open[v] = part.is_open[first] = true;
    }
    for (const HyperedgeId edge : graph.incoming(v)) {
      if (std::ranges::any_of(graph.tail(edge), is_open)) part.is_open[v] = true;
    }
  }
  std::erase_if(part.settled.given, [&](const auto& seen) { return is_open(seen.variable); });
  std::erase_if(part.settled.likelihoods, [&](const auto& seen) { return is_open(seen.variable); });
  return part;
}

std::vector<Bounds> counterfactual(const Engine& engine, const CounterfactualQuestion& question,
                                   const QueryOptions& options) {
  const Model& model = engine.model();
  require_categories(model, "a counterfactual");
  std::vector<bool> is_target(model.variable_count());
  for (const VertexId target : question.targets) {
    require_known(model, target);
    if (is_target[target]) {
      throw InputError(fmt::format("'{}' is a target twice; name it once", model.name(target)));
    }
    is_target[target] = true;
  }
  checked_intervention(model, question.intervention);
  // Throws, in the model's own names, if what was seen is unknown or impossible.
  engine.marginals({}, {.given = question.seen}, options);
  if (question.targets.empty()) return {};
  return bounds_in(engine, worlds_of(question), options);
}

Setting absence_of_cause(const Model& model, const CausationQuestion& question) {
  require_categories(model, "a counterfactual");
  const Setting& cause = question.cause;
  require_known(model, cause);
  if (!question.versus && model.state_count(cause.variable) != 2) {
    throw InputError(fmt::format(
        "'{}' has the states {}; name the one to compare with, by --versus (versus= in Python)",
        model.name(cause.variable), listed(model.states(cause.variable))));
  }
  const Setting absence{cause.variable,
                        question.versus.value_or(StateId(cause.state == 0 ? 1 : 0))};
  require_known(model, absence);
  if (absence == cause) {
    throw InputError(fmt::format("{} is compared with itself; name another state",
                                 describe(model, std::span(&cause, 1))));
  }
  return absence;
}

Causation causation(const Engine& engine, const CausationQuestion& question,
                    const QueryOptions& options) {
  const Model& model = engine.model();
  require_categories(model, "a counterfactual");
  const CausationWorlds worlds = worlds_of(model, question);
  require_unaffected_subgroup(model, question);
  const auto& [cause, effect, versus, seen] = question;
  const Setting absence = absence_of_cause(model, question);
  const auto chance_of_none = [&](std::span<const double> row) {
    double sum = 0;
    for (std::size_t s = 0; s < row.size(); ++s) sum += s == effect.state ? 0 : row[s];
    return sum;
  };
  const auto bounds_of = [&](const Worlds& each) {
    return bounds_in(engine, each, options)[effect.state];
  };

  const std::size_t count = model.state_count(effect.variable);
  const std::vector<double> observed =
      engine.joint(std::vector{cause.variable, effect.variable}, {.given = seen}, options)
          .probabilities;
  Causation found{{}, {}, {0, 0, true}};
  if (observed[cause.state * count + effect.state] > 0) {
    const Bounds anyway = bounds_of(worlds.necessity);
    found.necessity = {1 - anyway.upper, 1 - anyway.lower, anyway.is_sharp};
  }
  if (chance_of_none(std::span(observed).subspan(absence.state * count, count)) > 0) {
    found.sufficiency = bounds_of(worlds.sufficiency);
  }
  const double spared = chance_of_none(
      engine.marginals(worlds.both.targets, {{absence}, seen}, options).probabilities);
  if (spared > 0) {
    const Bounds turned = bounds_of(worlds.both);
    found.necessity_and_sufficiency =
        without_rounding({spared * turned.lower, spared * turned.upper, turned.is_sharp});
  }
  return found;
}

}  // namespace hyperdo
