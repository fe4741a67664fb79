#include "hyperdo/infer/hidden.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/parameters.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "hyperdo/model/identified.hpp"

namespace hyperdo {
namespace {

double joint_state_count(const Model& model, std::span<const VertexId> variables) {
  double settings = 1;
  for (const VertexId v : variables) settings *= static_cast<double>(model.state_count(v));
  return settings;
}

double states_after_first(const Model& model, std::span<const VertexId> variables) {
  double states = 0;
  for (const VertexId v : variables) states += static_cast<double>(model.state_count(v) - 1);
  return states;
}

double fitted_parameters(const Model& model, const ComponentFit& fit) {
  if (fit.method == FitMethod::kClosedForm) {
    return joint_state_count(model, fit.parents) * (joint_state_count(model, fit.members) - 1);
  }
  if (fit.method == FitMethod::kNoisy) {
    return (1 + states_after_first(model, fit.parents)) * states_after_first(model, fit.members);
  }
  const Hypergraph& graph = model.graph();
  std::vector<std::size_t> states(graph.vertex_count(), 1);
  for (const VertexId v : fit.parents) states[v] = model.state_count(v);
  std::set<HyperedgeId> own;
  for (const VertexId v : fit.members) {
    states[v] = model.state_count(v);
    own.insert(graph.incoming(v).begin(), graph.incoming(v).end());
  }
  std::vector<Hyperedge> edges;
  edges.reserve(own.size());
  for (const HyperedgeId edge : own) edges.push_back(graph.hyperedge(edge));
  // There each parent is a root, with parameters of its own.
  return count_parameters(Hypergraph(graph.names(), edges), states).free -
         states_after_first(model, fit.parents);
}

/// Components that hidden variables tie together, parents first.
using TiedComponents = std::vector<const ComponentFit*>;

/// Their parameters reach the data only through each one's observed members, given the observed
/// members and parents so far (Tian's factorisation). This counts that table's free cells.
double observable_cells(const Model& model, const TiedComponents& tied,
                        const std::vector<bool>& is_hidden, const std::set<VertexId>& set) {
  std::set<VertexId> counted = set;
  const auto new_settings = [&](std::vector<VertexId> variables) {
    std::erase_if(variables, [&](VertexId v) { return is_hidden[v] || !counted.insert(v).second; });
    return joint_state_count(model, variables);
  };
  double cells = 0;
  double settings = 1;
  for (const ComponentFit* fit : tied) {
    settings *= new_settings(fit->parents);
    const double responses = new_settings(fit->members);
    if (responses > 1) cells += settings * (responses - 1);
    settings *= responses;
  }
  return cells;
}

/// Each way in which the rows intervene on the members shows another table.
double cells_in_all_regimes(const Model& model, const TiedComponents& tied,
                            const std::vector<bool>& is_hidden) {
  std::set<VertexId> members;
  for (const ComponentFit* fit : tied) members.insert(fit->members.begin(), fit->members.end());
  std::set<std::map<VertexId, StateId>> regimes;
  regimes.emplace();
  for (const InterventionalRows& rows : model.fit_record()->regimes) {
    std::map<VertexId, StateId> own;
    for (const auto& [variable, state, value] : rows.settings) {
      if (members.contains(variable)) own[variable] = state;
    }
    regimes.insert(std::move(own));
  }
  double cells = 0;
  for (const auto& regime : regimes) {
    std::set<VertexId> set;
    for (const auto& [variable, state] : regime) set.insert(variable);
    cells += observable_cells(model, tied, is_hidden, set);
  }
  return cells;
}

struct ParameterExcess {
  double parameters = 0;
  double cells = 0;
};

/// Of those `asked`, which are hidden, the ones that have an excess.
std::map<VertexId, ParameterExcess> parameter_excesses(const Model& model,
                                                       std::span<const VertexId> asked) {
  if (asked.empty()) return {};
  const FitRecord& record = *model.fit_record();
  std::vector<bool> is_hidden(model.variable_count());
  for (const VertexId v : record.hidden) is_hidden[v] = true;
  DisjointSets linked(model.variable_count());
  for (const ComponentFit& fit : record.components) {
    for (const VertexId v : fit.members) linked.join(v, fit.members[0]);
    for (const VertexId v : fit.parents) {
      if (is_hidden[v]) linked.join(v, fit.members[0]);
    }
  }
  std::map<std::size_t, TiedComponents> groups;
  for (const ComponentFit& fit : record.components) {
    groups[linked.first(fit.members[0])].push_back(&fit);
  }
  std::map<std::size_t, ParameterExcess> of_group;
  std::map<VertexId, ParameterExcess> found;
  for (const VertexId v : asked) {
    const auto [entry, is_new] = of_group.try_emplace(linked.first(v));
    ParameterExcess& counts = entry->second;
    if (is_new) {
      const TiedComponents& tied = groups[entry->first];
      for (const ComponentFit* fit : tied) counts.parameters += fitted_parameters(model, *fit);
      counts.cells = cells_in_all_regimes(model, tied, is_hidden);
    }
    if (counts.parameters > counts.cells) found[v] = counts;
  }
  return found;
}

bool has_cells(const EvidenceRows& rows, std::size_t column) {
  for (std::size_t at = column; at < rows.states.size(); at += rows.columns.size()) {
    if (rows.states[at] != EvidenceRows::kMissing) return true;
  }
  return false;
}

}  // namespace

std::vector<VertexId> undetermined_variables(const Model& model) {
  std::vector<VertexId> found;
  if (!is_fitted_with_hidden(model)) return found;
  for (const auto& [variable, counts] : parameter_excesses(model, model.fit_record()->hidden)) {
    found.push_back(variable);
  }
  return found;
}

std::vector<VertexId> default_targets(const Model& model) {
  std::vector<VertexId> targets = all_variables(model);
  for (const VertexId v : undetermined_variables(model)) std::erase(targets, v);
  return targets;
}

std::vector<VertexId> hidden_in_query(const Model& model, std::span<const VertexId> targets,
                                      const Conditions& conditions, const EvidenceRows* rows) {
  if (!is_fitted_with_hidden(model)) return {};
  const std::set<VertexId> hidden(model.fit_record()->hidden.begin(),
                                  model.fit_record()->hidden.end());
  std::set<VertexId> named(targets.begin(), targets.end());
  for (const Setting& seen : conditions.given) named.insert(seen.variable);
  for (const Likelihood& seen : conditions.likelihoods) named.insert(seen.variable);
  for (std::size_t i = 0; rows != nullptr && i < rows->columns.size(); ++i) {
    if (hidden.contains(rows->columns[i]) && has_cells(*rows, i)) named.insert(rows->columns[i]);
  }
  std::erase_if(named, [&](VertexId v) { return !hidden.contains(v); });
  return {named.begin(), named.end()};
}

void require_determined(const Model& model, std::span<const VertexId> hidden) {
  const std::map<VertexId, ParameterExcess> found = parameter_excesses(model, hidden);
  if (found.empty()) return;
  const auto& [variable, counts] = *found.begin();
  throw NoAnswerError(fmt::format(
      "'{}' was hidden in the fit, and is not identified: the mechanisms around it have {} free "
      "parameters, and the observed variables can fix at most {}. Leave it out of the targets and "
      "the evidence, or fit with fewer states for it or more observed children",
      model.name(variable), counts.parameters, counts.cells));
}

std::optional<std::string> label_notice(const Model& model, std::span<const VertexId> hidden) {
  if (hidden.empty()) return std::nullopt;
  return fmt::format(
      "hidden in the fit: {}. The labels of a hidden variable's states are arbitrary, so another "
      "fit may swap them, and its numbers rest on the structure assumed",
      listed(model.graph().names(), hidden));
}

}  // namespace hyperdo
