#include "infer/existence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/intervention.hpp"
#include "infer/readout.hpp"
#include "model/bare_intervention.hpp"
#include "table/strides.hpp"

namespace hyperdo {
namespace {

/// A component of the redirected model whose normaliser has zeros.
struct Vanishing {
  VertexId member;
  std::vector<VertexId> parents;
  /// Row-major over the parents.
  std::vector<bool> is_zero;
};

/// One member of each component that the suspects fall into under the intervention, and that has
/// zeros. Parents come first.
std::vector<VertexId> members_to_check(const Model& model, std::span<const ComponentId> suspects,
                                       std::span<const VertexId> intervened) {
  const Hypergraph& graph = model.graph();
  std::vector<VertexId> seeds;
  for (const ComponentId suspect : suspects) {
    seeds.insert(seeds.end(), graph.members(suspect).begin(), graph.members(suspect).end());
  }
  const Components components = anterior_components(graph, seeds, flags_of(graph, intervened));
  std::vector<VertexId> members;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const VertexId member = components.members[i][0];
    if (std::ranges::binary_search(suspects, graph.component_of(member)) &&
        std::ranges::any_of(components.hyperedges[i],
                            [&](HyperedgeId edge) { return model.zero_count(edge) > 0; })) {
      members.push_back(member);
    }
  }
  return members;
}

std::vector<Vanishing> vanishing_normalisers(const Model& model, const Request& request,
                                             const QueryOptions& options) {
  std::vector<Vanishing> found;
  const auto plan = make_plan(model, request.shape, options);
  plan->run(request.values, options, [&](const auto& workspace) {
    for (std::size_t i = 0; i < request.shape.targets.size(); ++i) {
      Vanishing component{request.shape.targets[i], {}, {}};
      std::vector<std::uint32_t> offsets{0};
      for (const Axis& axis : plan->outputs().axes[i]) {
        component.parents.emplace_back(axis.variable);
        append_axis(offsets, 0, axis.size, axis.stride);
      }
      const TensorId table = plan->outputs().targets[i].output.tensor;
      for (const std::uint32_t offset : offsets) {
        component.is_zero.push_back(workspace.entry(table, offset).is_zero());
      }
      if (std::ranges::count(component.is_zero, true) > 0) found.push_back(std::move(component));
    }
  });
  return found;
}

std::vector<Variable> numbered_variables(const Model& model) {
  std::vector<Variable> variables;
  for (const VertexId variable : all_variables(model)) {
    const auto states = model.states(variable);
    variables.push_back({std::to_string(variables.size()), {states.begin(), states.end()}});
  }
  return variables;
}

/// Whether the component's normaliser may be far larger than its tables.
bool has_many_parents(const Model& model, ComponentId component) {
  constexpr double kManySettings = 4096;
  const auto edges = model.graph().hyperedges(component);
  double settings = 1;
  for (const HyperedgeId edge : edges) {
    for (const VertexId parent : model.graph().tail(edge)) {
      settings *= static_cast<double>(model.state_count(parent));
    }
  }
  return edges.size() > 1 && settings > kManySettings;
}

/// Over the hyperedge's head alone: one where its table is positive whatever the tail, or else
/// zero.
Potential sure_support(const Model& model, HyperedgeId edge) {
  const auto head = model.graph().head(edge);
  std::size_t size = 1;
  for (const VertexId member : head) size *= model.state_count(member);
  Potential support{{}, {head.begin(), head.end()}, std::vector<double>(size, 1)};
  const auto table = model.table(edge);
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i] == 0) support.table[i % size] = 0;
  }
  return support;
}

/// Drops the targets whose components have many parents, and a state that is positive whatever
/// those are. That takes no table over the parents.
void drop_surely_positive(const Model& model, std::span<const ComponentId> suspects,
                          Request& request, const QueryOptions& options) {
  const Hypergraph& graph = model.graph();
  std::vector<bool> is_tried(graph.component_count());
  std::vector<Potential> supports;
  for (const ComponentId suspect : suspects) {
    if (!has_many_parents(model, suspect)) continue;
    is_tried[suspect] = true;
    for (const HyperedgeId edge : graph.hyperedges(suspect)) {
      supports.push_back(sure_support(model, edge));
    }
  }
  if (supports.empty()) return;
  const Model sure(numbered_variables(model), std::move(supports));
  std::vector<bool> is_in_doubt(model.variable_count());
  for (const Vanishing& component : vanishing_normalisers(sure, request, options)) {
    is_in_doubt[component.member] = true;
  }
  std::erase_if(request.shape.targets, [&](VertexId member) {
    return is_tried[graph.component_of(member)] && !is_in_doubt[member];
  });
}

/// A model that always has a distribution. After the variables of `model` it has a flag for each
/// vanishing component, which is on where the normaliser is zero, and then makes the component
/// uniform. So one query shows which flags can be on.
Model with_flags(const Model& model, std::span<const Vanishing> vanishing) {
  const Hypergraph& graph = model.graph();
  std::vector<Variable> variables = numbered_variables(model);
  std::vector<Potential> potentials = potentials_of(model);
  for (const Vanishing& component : vanishing) {
    const VertexId flag(variables.size());
    variables.push_back({std::to_string(variables.size()), {"off", "on"}});
    potentials.push_back({component.parents, {flag}, {}});
    for (const bool on : component.is_zero) {
      potentials.back().table.insert(potentials.back().table.end(),
                                     {on ? 0.0 : 1.0, on ? 1.0 : 0.0});
    }
    for (const HyperedgeId edge : graph.hyperedges(graph.component_of(component.member))) {
      potentials[edge].tail.insert(potentials[edge].tail.begin(), flag);
      potentials[edge].table.resize(2 * potentials[edge].table.size(), 1);
    }
  }
  return {std::move(variables), std::move(potentials)};
}

/// Runs a query on the flagged model, and calls `read` with its Readout.
template <class Read>
void ask(const Model& flagged, Goal goal, std::span<const VertexId> targets,
         const Conditions& conditions, const QueryOptions& options, Read read) {
  const Request request = make_request(flagged, goal, targets, conditions);
  const auto plan = make_plan(flagged, request.shape, options);
  plan->run(request.values, options, [&](const auto& workspace) {
    read(Readout(plan->outputs(), request.values, workspace));
  });
}

[[noreturn]] void fail(const Model& redirected, VertexId member, std::span<const Setting> parents,
                       std::span<const Setting> intervention) {
  const Hypergraph& graph = redirected.graph();
  throw NoAnswerError(fmt::format(
      "the model has no distribution{}: the potentials of the component {{{}}} multiply to zero "
      "for all of its states{}. Give some state of the component a positive weight",
      intervention.empty() ? "" : " under do(" + describe(redirected, intervention) + ")",
      listed(graph.names(), graph.members(graph.component_of(member))),
      parents.empty() ? "" : " when " + describe(redirected, parents) + ", which can occur"));
}

void require_distribution(const Model& model, std::span<const ComponentId> suspects,
                          const std::vector<Setting>& intervention, const QueryOptions& options) {
  Request request = make_request(model, Goal::kNormalisers, {}, {intervention});
  request.shape.targets = members_to_check(model, suspects, request.shape.fixed);
  drop_surely_positive(model, suspects, request, options);
  const std::vector<Vanishing> vanishing = vanishing_normalisers(model, request, options);
  if (vanishing.empty()) return;

  const Model redirected = intervene_bare(model, intervention);
  const Model flagged = with_flags(redirected, vanishing);
  std::vector<VertexId> flags = all_variables(flagged);
  flags.erase(flags.begin(), flags.end() - static_cast<std::ptrdiff_t>(vanishing.size()));
  std::vector<double> off_and_on(2 * flags.size());
  ask(flagged, Goal::kMarginals, flags, {intervention}, options, [&](const auto& readout) {
    if (!readout.sum().is_zero()) readout.marginals(off_and_on.data());
  });
  // Above the first flag that can be on, the flagged model is the true one.
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (off_and_on[2 * i + 1] == 0) continue;
    std::vector<Setting> parents;
    ask(flagged, Goal::kMostProbable, vanishing[i].parents,
        {intervention, {{flags[i], StateId(1)}}}, options, [&](const auto& readout) {
          parents = readout.maximiser(vanishing[i].parents, flagged.variable_count());
        });
    fail(redirected, vanishing[i].member, parents, intervention);
  }
}

}  // namespace

std::vector<ComponentId> suspect_components(const Model& model) {
  const Hypergraph& graph = model.graph();
  std::vector<ComponentId> suspects;
  for (ComponentId component; component < graph.component_count(); ++component) {
    const auto edges = graph.hyperedges(component);
    // A conditional table of one variable stays one, or goes, under any intervention.
    if (edges.size() == 1 && graph.head(edges[0]).size() == 1 && model.is_normalised(edges[0])) {
      continue;
    }
    if (std::ranges::any_of(edges, [&](HyperedgeId e) { return model.zero_count(e) > 0; })) {
      suspects.push_back(component);
    }
  }
  return suspects;
}

const std::vector<ComponentId>& ExistenceCheck::suspects() {
  std::call_once(listed_, [&] { suspects_ = suspect_components(model_); });
  return suspects_;
}

void ExistenceCheck::check(Case asked, const QueryOptions& options) {
  constexpr std::size_t kMostRemembered = 64;
  if (asked.suspects.empty()) return;
  if (const std::scoped_lock lock(mutex_); std::ranges::count(passed_, asked) > 0) return;
  require_distribution(model_, asked.suspects, asked.intervention, options);
  const std::scoped_lock lock(mutex_);
  if (passed_.size() == kMostRemembered) passed_.pop_front();
  passed_.push_back(std::move(asked));
}

void ExistenceCheck::require(const Request& request, const QueryOptions& options) {
  check({request.intervention(), suspects()}, options);
}

void ExistenceCheck::require_if_possible(const Request& request, const QueryOptions& options) {
  if (suspects().empty()) return;
  const Hypergraph& graph = model_.graph();
  enum class Holds : std::uint8_t { kNothing, kEvidence, kIntervention };
  std::vector<Holds> holds(graph.component_count());
  for (std::size_t i = request.shape.fixed.size(); i-- > 0;) {
    holds[graph.component_of(request.shape.fixed[i])] =
        i < request.shape.intervened_count ? Holds::kIntervention : Holds::kEvidence;
  }
  Case asked{request.intervention(), suspects_};
  std::erase_if(asked.suspects, [&](ComponentId component) {
    return holds[component] == Holds::kEvidence &&
           std::ranges::all_of(graph.hyperedges(component),
                               [&](HyperedgeId edge) { return graph.tail(edge).empty(); });
  });
  check(std::move(asked), options);
}

}  // namespace hyperdo
