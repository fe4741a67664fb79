#include "hyperdo/view/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/procedures.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/infer/conditions.hpp"
#include "hyperdo/infer/hidden.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/soft_intervention.hpp"
#include "view/answer_parts.hpp"
#include "view/edge_numbers.hpp"
#include "view/scene.hpp"
#include "view/words.hpp"

namespace hyperdo {
namespace {

using view::Box;
using view::Scene;

constexpr std::size_t kMostBars = 12;

/// Adds the conditions to a scene, either before the intervention or after it.
using Marker = std::function<void(Scene& scene, bool is_after)>;

void add_to_title(Scene& scene, std::string_view part) {
  scene.title.append(scene.title.empty() ? "" : ", ").append(part);
}

void mark(Box& box, bool Box::*flag, const std::string& note) {
  box.*flag = true;
  if (std::ranges::count(box.notes, note) == 0) box.notes.push_back(note);
}

/// Crops the scene, and says so in its title.
void show_part(Scene& scene, const std::vector<bool>& kept) {
  view::crop(scene, kept);
  const auto shown = static_cast<std::size_t>(std::ranges::count(kept, true));
  if (shown == kept.size()) return;
  add_to_title(scene, fmt::format("{} of {}", view::format_count(static_cast<double>(shown)),
                                  view::counted(kept.size(), "variable")));
}

/// Keeps the places of the arrows that led into intervened vertices. A vertex that leaves its
/// component has to move, but stays on its side.
void hold_places(const Hypergraph& graph, const Scene& before, Scene& after) {
  for (const auto& group : before.groups) {
    after.boxes[group[0]].keeps_left = after.boxes[group[0]].is_intervened;
  }
  for (const auto& [ends, stroke, label] : before.links) {
    if (stroke == view::Stroke::kArrow && after.boxes[ends.second].is_intervened &&
        graph.members(graph.component_of(ends.second)).size() == 1) {
      after.links.push_back({ends, view::Stroke::kRemoved});
    }
  }
}

/// Redirection can turn a hidden cause into a vertex, which is drawn if its child is.
std::vector<bool> with_new_causes(const Hypergraph& after, std::vector<bool> kept) {
  for (VertexId cause(kept.size()); cause < after.vertex_count(); ++cause) {
    kept.push_back(std::ranges::any_of(after.outgoing(cause), [&](HyperedgeId edge) -> bool {
      return kept[after.head(edge)[0]];
    }));
  }
  return kept;
}

/// `changed` is the structure after any shifts and policy.
Picture draw_marked(const Structure& structure, const std::optional<Structure>& changed,
                    std::span<const VertexId> intervened, const std::vector<bool>& kept,
                    const DrawOptions& options, const Marker& add_marks) {
  if (options.compare && intervened.empty() && !changed) {
    throw InputError("a comparison shows before and after an intervention; name one with do");
  }
  std::vector<Scene> scenes;
  if (options.compare) {
    scenes.push_back(view::scene_of(structure, options.hyperedges));
    scenes.back().title = "before";
    add_marks(scenes.back(), false);
  }
  const Procedure procedure = options.hyperedges ? Procedure::kHypergraph : Procedure::kAsWritten;
  Structure after = changed.value_or(structure);
  if (!intervened.empty()) after = intervene(after, intervened, procedure);
  scenes.push_back(view::scene_of(after, options.hyperedges));
  add_marks(scenes.back(), true);
  if (options.compare) {
    // A policy's arrows may run against the old ones.
    if (!changed) hold_places(structure.outline(), scenes[0], scenes[1]);
    show_part(scenes[0], kept);
  }
  show_part(scenes.back(), with_new_causes(after.outline(), kept));
  return view::picture_of(scenes);
}

/// In the states' order. If there are too many, the least probable share the last bar.
std::vector<view::Bar> bars_of(std::span<const std::string> states,
                               std::span<const double> probabilities) {
  std::vector<std::size_t> order(states.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return probabilities[i]; });
  double rest = 0;
  if (order.size() > kMostBars) {
    for (; order.size() >= kMostBars; order.pop_back()) rest += probabilities[order.back()];
  }
  std::ranges::sort(order);
  std::vector<view::Bar> bars;
  bars.reserve(order.size() + 1);
  for (const std::size_t i : order) bars.push_back({states[i], probabilities[i]});
  if (order.size() < states.size()) {
    bars.push_back(
        {fmt::format("({})", view::counted(states.size() - order.size(), "other")), rest});
  }
  return bars;
}

/// "mean ± standard deviation", to the third digit of the latter.
std::string moments_text(double mean, double variance) {
  const double spread = std::sqrt(variance);
  if (spread == 0) return view::format_measured(mean);
  const double step = std::pow(10, std::floor(std::log10(spread)) - 2);
  return fmt::format("{:.12g} ± {:.12g}", step * std::round(mean / step) + 0.0,
                     step * std::round(spread / step));
}

void label_edges(Scene& scene, const Model& model, std::span<const Edge> undecided) {
  const view::EdgeNumbers numbers = view::edge_numbers(model, undecided);
  for (auto& [ends, stroke, label] : scene.links) {
    auto found = numbers.find({ends.first, ends.second});
    if (found == numbers.end()) found = numbers.find({ends.second, ends.first});
    if (found != numbers.end()) label = view::edge_label(model, *found, 3, 3);
  }
}

void mark_gaps(Scene& scene, const Model& model, const Gaps& gaps) {
  if (!gaps) return add_to_title(scene, "support from data not checked");
  if (!gaps->empty()) add_to_title(scene, "no data support part of this");
  for (const NamedGap& gap : *gaps) {
    for (const std::string& name : gap.variables) {
      scene.boxes[model.id(name)].notes.push_back(
          fmt::format("no data: {:.0f}%", 100 * gap.probability));
    }
  }
}

void mark_conditions(Scene& scene, const Model& model, const Conditions& conditions) {
  const auto& [intervention, given, likelihoods, shifts, policy] = conditions;
  for (const Setting& setting : intervention) {
    mark(scene.boxes[setting.variable], &Box::is_intervened, "do: " + label_of(model, setting));
  }
  for (const auto& [setting, amount] : shifts) {
    scene.boxes[setting.variable].notes.push_back(
        model.is_measurement(setting.variable)
            ? fmt::format("shift: {:+}", amount)
            : fmt::format("shift: {} {:+}", label_of(model, setting), amount));
  }
  for (const VertexId variable : governed_by(policy)) {
    mark(scene.boxes[variable], &Box::is_intervened, "policy");
  }
  for (const Setting& setting : given) {
    require_known(model, setting);
    mark(scene.boxes[setting.variable], &Box::is_observed, "given: " + label_of(model, setting));
  }
  std::vector<VertexId> weighted;
  for (const Likelihood& likelihood : likelihoods) {
    require_known(model, likelihood.variable);
    mark(scene.boxes[likelihood.variable], &Box::is_observed, "likelihood");
    weighted.push_back(likelihood.variable);
  }
  if (conditions.intervenes()) add_to_title(scene, describe_intervention(model, conditions));
  if (!given.empty()) add_to_title(scene, "given " + describe(model, given));
  if (!weighted.empty()) {
    add_to_title(scene, "likelihood on " + listed(model.graph().names(), weighted));
  }
}

}  // namespace

Picture draw(const Structure& structure, std::span<const VertexId> intervened,
             std::span<const VertexId> observed, const DrawOptions& options) {
  const std::vector<bool> is_intervened = flags_of(structure.outline(), intervened);
  const std::vector<bool> is_observed = flags_of(structure.outline(), observed);
  const auto add_marks = [&](Scene& scene, bool is_after) {
    for (std::size_t i = 0; i < is_observed.size(); ++i) {
      if (is_after && is_intervened[i]) mark(scene.boxes[i], &Box::is_intervened, "do");
      if (is_observed[i]) mark(scene.boxes[i], &Box::is_observed, "given");
    }
    if (is_after && !intervened.empty()) {
      add_to_title(scene, "do(" + listed(structure.names(), intervened) + ")");
    }
    if (!observed.empty()) add_to_title(scene, "given " + listed(structure.names(), observed));
  };
  return draw_marked(structure, {}, intervened, view::part_to_draw(structure, options), options,
                     add_marks);
}

Picture draw_graph(const StructureOrPattern& graph, std::span<const VertexId> intervened,
                   std::span<const VertexId> observed, const DrawOptions& options) {
  const auto* member = std::get_if<ClassMember>(&graph);
  if (std::holds_alternative<Structure>(graph) || !intervened.empty() || options.compare) {
    return draw(decided_structure(graph), intervened, observed, options);
  }
  // A pattern may have no extension, so its scene is made from its edges alone.
  const Statements said = statements_of(graph);
  Statements skeleton{.vertices = said.vertices, .lines = said.lines};
  skeleton.lines.insert(skeleton.lines.end(), said.arrows.begin(), said.arrows.end());
  Scene scene;
  if (member != nullptr && !is_dag(*member)) {
    scene = view::scene_of(member->structure, options.hyperedges);
  } else {
    for (const std::string& name : said.vertices.all()) scene.boxes.push_back({name});
    for (const Edge edge : skeleton.lines) scene.links.push_back({edge, view::Stroke::kArrow});
  }
  view::mark_undecided(scene, member != nullptr ? member->undecided : said.lines);
  const Structure undirected(std::move(skeleton));
  const std::vector<bool> is_observed = flags_of(undirected.outline(), observed);
  for (std::size_t i = 0; i < is_observed.size(); ++i) {
    if (is_observed[i]) mark(scene.boxes[i], &Box::is_observed, "given");
  }
  show_part(scene, view::part_to_draw(undirected, options));
  return view::picture_of({&scene, 1});
}

Picture draw(const Engine& engine, const Conditions& conditions, std::span<const VertexId> bars,
             const DrawOptions& options, const QueryOptions& query) {
  const Model& model = engine.model();
  const auto structure_to_draw = [&](const Model& of) {
    return options.hyperedges ? Structure(of.graph()) : view::pairwise_structure(of);
  };
  const Structure structure = structure_to_draw(model);
  const std::vector<bool> kept = view::part_to_draw(structure, options);
  const std::vector<bool> has_bars = flags_of(model.graph(), bars);
  std::vector<VertexId> targets = all_variables(model);
  std::erase_if(targets, [&](VertexId vertex) { return !kept[vertex] || !has_bars[vertex]; });

  const Conditions before{{}, conditions.given, conditions.likelihoods};
  Conditions after = conditions;
  after.intervention = checked_intervention(model, conditions.intervention);
  std::vector<VertexId> intervened;
  intervened.reserve(after.intervention.size());
  for (const Setting& setting : after.intervention) intervened.push_back(setting.variable);

  const auto add_marks = [&](Scene& scene, bool is_after) {
    mark_conditions(scene, model, is_after ? after : before);
    std::span<const Edge> undecided;
    if (const FitRecord* record = model.fit_record()) undecided = record->undecided;
    view::mark_undecided(scene, undecided);
    if (model.has_measurements()) {
      label_edges(scene, is_after ? intervened_model(model, after) : model, undecided);
    }
    if (targets.empty()) return;
    const Marginals answer = engine.marginals(targets, is_after ? after : before, query);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      Box& box = scene.boxes[targets[i]];
      if (model.is_measurement(targets[i])) {
        box.moments = moments_text(answer.of(i)[0], answer.of(i)[1]);
      } else {
        box.bars = bars_of(model.states(targets[i]), answer.of(i));
      }
    }
    for (const VertexId hidden : hidden_in_query(model, targets, conditions)) {
      scene.boxes[hidden].notes.emplace_back("hidden: labels are arbitrary");
    }
    mark_gaps(scene, model, named_gaps(engine, targets, is_after ? after : before, {}, query));
  };
  std::optional<Structure> changed;
  if (changes_mechanisms(after)) changed = structure_to_draw(intervened_model(model, after));
  return draw_marked(structure, changed, intervened, kept, options, add_marks);
}

}  // namespace hyperdo
