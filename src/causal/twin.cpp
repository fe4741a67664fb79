#include "causal/twin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/graph/relations.hpp"
#include "hyperdo/model/noisy.hpp"

namespace hyperdo {
namespace {

using KnownStates = std::vector<std::optional<StateId>>;

KnownStates known_states(const Model& model, std::span<const Setting> settings) {
  KnownStates known(model.variable_count());
  for (const auto& [variable, state, value] : settings) known[variable] = state;
  return known;
}

class TwinBuilder {
 public:
  TwinBuilder(const Model& model, const Worlds& worlds)
      : model_(model),
        worlds_(worlds),
        declared_(potentials_of(model)),
        seen_(known_states(model, worlds.first.given)),
        set_first_(known_states(model, worlds.first.intervention)),
        set_second_(known_states(model, worlds.second)),
        is_affected_(model.variable_count()),
        first_(model.variable_count()),
        second_(model.variable_count()),
        states_(model.variable_count()) {}

  Twin build() {
    const Hypergraph& graph = model_.graph();
    std::vector<VertexId> involved = worlds_.targets;
    for (const Setting& setting : worlds_.first.given) involved.push_back(setting.variable);
    const std::vector<bool> is_needed = flags_of(graph, anterior(graph, involved));
    for (ComponentId component; component < graph.component_count(); ++component) {
      if (is_needed[graph.members(component)[0]]) add_component(component);
    }

    for (const auto& [variable, state, value] : worlds_.first.given) {
      conditions_.given.push_back({first_[variable], state});
    }
    for (const auto& [variable, weights] : worlds_.first.likelihoods) {
      conditions_.likelihoods.push_back({first_[variable], weights});
    }
    std::vector<VertexId> targets;
    targets.reserve(worlds_.targets.size());
    for (const VertexId v : worlds_.targets) {
      targets.push_back(set_second_[v] ? constant({v, *set_second_[v]}) : second_[v]);
    }
    std::vector<Setting> naturals;
    bool can_agree = worlds_.first.intervention.empty();
    for (const auto& [v, state, value] : checked_intervention(model_, worlds_.second)) {
      if (!is_needed[v] || seen_[v] == state) continue;
      if (seen_[v] || is_affected_[v]) {
        can_agree = false;
      } else {
        naturals.push_back({first_[v], state});
      }
    }
    return {Model(std::move(variables_), std::move(potentials_)),
            conditions_,
            targets,
            origin_,
            first_copy_,
            is_affected_,
            naturals,
            can_agree};
  }

 private:
  std::vector<Potential> take_declared(ComponentId component) {
    std::vector<Potential> taken;
    for (const HyperedgeId edge : model_.graph().hyperedges(component)) {
      taken.push_back(std::move(declared_[edge]));
    }
    return taken;
  }

  VertexId add_variable(VertexId origin) {
    const VertexId added(variables_.size());
    const std::span<const std::string> states = model_.states(origin);
    variables_.push_back({fmt::format("{} ({})", model_.name(origin), variables_.size()),
                          {states.begin(), states.end()}});
    origin_.push_back(origin);
    first_copy_.push_back(added);
    return added;
  }

  VertexId constant(Setting setting) {
    const auto [found, is_new] = constants_.try_emplace({setting.variable, setting.state});
    if (is_new) {
      found->second = add_variable(setting.variable);
      conditions_.intervention.push_back({found->second, setting.state});
    }
    return found->second;
  }

  /// What an affected child reads for this parent, in each world.
  VertexId read_first(VertexId v) {
    const std::optional<StateId> known = set_first_[v] ? set_first_[v] : seen_[v];
    return known ? constant({v, *known}) : first_[v];
  }
  VertexId read_second(VertexId v) {
    if (set_second_[v]) return constant({v, *set_second_[v]});
    return second_[v] == first_[v] ? read_first(v) : second_[v];
  }

  template <class Read>
  void add_potentials(std::vector<Potential> potentials, const std::vector<VertexId>& copies,
                      Read read) {
    for (Potential& potential : potentials) {
      for (VertexId& v : potential.tail) v = read(v);
      for (VertexId& v : potential.head) v = copies[v];
      potentials_.push_back(std::move(potential));
    }
  }

  void add_component(ComponentId component) {
    const std::span<const VertexId> members = model_.graph().members(component);
    const std::vector<VertexId> parents = model_.graph().parents(component);
    const auto is_moved = [&](VertexId v) { return set_second_[v] || is_affected_[v]; };
    const bool is_affected = std::ranges::any_of(parents, is_moved);
    if (members.size() > 1 && (is_affected || std::ranges::any_of(members, is_moved))) {
      throw NoAnswerError(fmt::format(
          "the intervention reaches {}, which influence one another. The model gives only their "
          "equilibrium, and no noise that would carry over from what was seen, so it defines no "
          "counterfactual; a query with the same intervention has an answer",
          listed(model_.graph().names(), members)));
    }
    if (!is_affected) {
      for (const VertexId v : members) first_[v] = second_[v] = add_variable(v);
      add_potentials(take_declared(component), first_, [&](VertexId v) { return first_[v]; });
      return;
    }

    const VertexId child = members[0];
    is_affected_[child] = true;
    bool differs = false;
    for (const VertexId v : parents) {
      const VertexId before = read_first(v);
      if (before != read_second(v)) differs = true;
    }
    const std::vector<Potential> mechanism = mechanism_of(child, parents);
    first_[child] = second_[child] = add_variable(child);
    add_potentials(mechanism, first_, [&](VertexId v) { return read_first(v); });
    if (!differs) return;
    second_[child] = add_variable(child);
    first_copy_.back() = first_[child];
    add_potentials(mechanism, second_, [&](VertexId v) { return read_second(v); });
  }

  std::vector<Potential> mechanism_of(VertexId child, const std::vector<VertexId>& parents) {
    constexpr double kLargestProduct = 1 << 20;
    const Hypergraph& graph = model_.graph();
    const std::size_t count = model_.state_count(child);
    if (!has_one_table(model_, child) && cell_count(model_, parents) > kLargestProduct) {
      return take_declared(graph.component_of(child));
    }
    if (const std::optional<HyperedgeId> edge = noisy_edge(model_, child)) {
      return {{declared_[*edge].tail, {child}, full_table(model_, *edge)}};
    }
    std::vector<double> table;
    do {
      table.insert(table.end(), count, 1);
      const std::span<double> row = std::span(table).last(count);
      for (const HyperedgeId edge : graph.incoming(child)) {
        const std::size_t start = index_at(model_, graph.tail(edge), states_) * count;
        for (std::size_t s = 0; s < count; ++s) row[s] *= model_.table(edge)[start + s];
        // Such parents cannot occur, but constants can bring them together.
        if (std::ranges::max(row) == 0) row[0] = 1;
        const double sum = std::reduce(row.begin(), row.end());
        for (double& value : row) value /= sum;
      }
    } while (next_states(model_, parents, states_));
    return {{parents, {child}, std::move(table)}};
  }

  const Model& model_;
  const Worlds& worlds_;
  std::vector<Potential> declared_;
  // By variable of the model.
  KnownStates seen_;
  KnownStates set_first_;
  KnownStates set_second_;
  std::vector<bool> is_affected_;
  std::vector<VertexId> first_;
  std::vector<VertexId> second_;
  std::vector<std::size_t> states_;

  std::map<std::pair<std::size_t, std::size_t>, VertexId> constants_;
  std::vector<Variable> variables_;
  std::vector<Potential> potentials_;
  Conditions conditions_;
  std::vector<VertexId> origin_;
  std::vector<VertexId> first_copy_;
};

}  // namespace

Worlds worlds_of(const CounterfactualQuestion& question) {
  return {{.given = question.seen}, question.intervention, question.targets};
}

CausationWorlds worlds_of(const Model& model, const CausationQuestion& question) {
  const auto& [cause, effect, versus, seen] = question;
  const Setting absence = absence_of_cause(model, question);
  require_known(model, effect);
  Likelihood no_effect{effect.variable, std::vector(model.state_count(effect.variable), 1.0)};
  no_effect.weights[effect.state] = 0;
  CausationWorlds worlds{{{.given = seen}, {absence}, {effect.variable}},
                         {{.given = seen, .likelihoods = {no_effect}}, {cause}, {effect.variable}},
                         {{{absence}, seen, {no_effect}}, {cause}, {effect.variable}}};
  worlds.necessity.first.given.push_back(cause);
  worlds.necessity.first.given.push_back(effect);
  worlds.sufficiency.first.given.push_back(absence);
  return worlds;
}

Twin twin_of(const Model& model, const Worlds& worlds) {
  return TwinBuilder(model, worlds).build();
}

bool has_one_table(const Model& model, VertexId variable) {
  return model.graph().incoming(variable).size() == 1 && !noisy_edge(model, variable);
}

std::size_t index_at(const Model& model, std::span<const VertexId> scope,
                     std::span<const std::size_t> states) {
  std::size_t index = 0;
  for (const VertexId v : scope) index = index * model.state_count(v) + states[v];
  return index;
}

bool next_states(const Model& model, std::span<const VertexId> scope,
                 std::span<std::size_t> states) {
  for (std::size_t i = scope.size(); i-- > 0;) {
    if (++states[scope[i]] < model.state_count(scope[i])) return true;
    states[scope[i]] = 0;
  }
  return false;
}

double cell_count(const Model& model, std::span<const VertexId> scope) {
  double count = 1;
  for (const VertexId v : scope) count *= static_cast<double>(model.state_count(v));
  return count;
}

}  // namespace hyperdo
