#include "hyperdo/model/identified.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "graph/hidden_dag.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/class_member.hpp"
#include "hyperdo/graph/redirection.hpp"
#include "hyperdo/model/fit_record.hpp"
#include "model/copied_columns.hpp"

namespace hyperdo {
namespace {

/// The hypergraph that the data came from. After `intervene`, only the record's components tell it.
Hypergraph graph_as_fitted(const Model& model) {
  const FitRecord& record = *model.fit_record();
  if (record.set_since.empty()) return model.graph();
  std::vector<Hyperedge> edges;
  edges.reserve(record.components.size());
  for (const ComponentFit& fit : record.components) edges.push_back({fit.parents, fit.members});
  return {model.graph().names(), edges};
}

/// The state that `intervene` gave a variable.
StateId state_set_since(const Model& model, VertexId variable) {
  const auto edges = model.graph().incoming(variable);
  if (edges.empty() || model.is_measurement(variable)) return {};
  const std::span<const double> table = model.table(edges[0]);
  return StateId(std::ranges::max_element(table) - table.begin());
}

/// Decides, for one intervention and one set of evidence, which targets the data determine.
class EffectJudge {
 public:
  EffectJudge(const Model& model, const EffectQuestion& question)
      : model_(model),
        record_(*model.fit_record()),
        graph_(graph_as_fitted(model)),
        hidden_(sets::sorted(record_.hidden)) {
    read_intervention(question);
    asked_.given = sets::without(sets::sorted(question.given), set_);
    asked_.weighted = sets::without(sets::sorted(question.weighted), set_);
    if (has_observational_rows()) sources_.push_back({{graph_, hidden_, treated_}, treated_, {}});
    add_experiments(!question.shifts.empty());
  }

  bool is_identified(const std::vector<VertexId>& targets) const {
    const DagQuestion question = about(targets);
    const sets::Set seen = seen_in(question);
    if (sets::both(anterior_after(seen, {}), treated_).empty()) return true;
    return std::ranges::any_of(sources_, [&](const DataRegime& source) {
      if (!source.extra.empty() &&
          !sets::both(anterior_after(seen, treated_), source.extra).empty())
        return false;
      const sets::Set ancestors = sets::sorted(source.dag.ancestors(seen));
      if (sets::both(ancestors, source.undone).empty()) return true;
      return !hidden_part(seen, ancestors) && source.dag.search(question).succeeded();
    });
  }

  /// For targets that are not identified.
  std::string reason(const std::vector<VertexId>& targets) const {
    const Names& names = graph_.names();
    const DagQuestion question = about(targets);
    const std::string effect = fmt::format(
        "the effect of {} on {}{}", listed(names, treated_), listed(names, question.outcomes),
        question.given.empty() ? "" : ", given " + listed(names, question.given) + ",");
    const HiddenDag dag(graph_, hidden_, treated_);
    const sets::Set seen = seen_in(question);
    if (const auto hidden = hidden_part(seen, sets::sorted(dag.ancestors(seen)))) {
      return fmt::format("{} is not identified from the observed variables, since '{}' is hidden",
                         effect, names[*hidden]);
    }
    const IdSearch search = dag.search(question);
    if (search.hidden_read) {
      return fmt::format(
          "{} is not identified from the observed variables, since the shifted or new mechanism "
          "depends on the hidden '{}'",
          effect, names[*search.hidden_read]);
    }
    if (const auto hedge = proven_hedge(graph_, hidden_, treated_, question, search)) {
      return fmt::format("{} is not identified from the observed variables{}, since {}", effect,
                         record_.regimes.empty() ? "" : " without that experiment",
                         describe(names, *hedge));
    }
    return effect + " is not known to be identified from the observed variables";
  }

 private:
  /// Rows that were gathered in the same way.
  struct DataRegime {
    HiddenDag dag;
    /// The treatments that these rows did not set as the question does.
    sets::Set undone;
    /// What they set besides. They serve only a question that this cannot affect.
    sets::Set extra;
  };

  bool has_observational_rows() const {
    return record_.regimes.empty() || record_.interventional_rows < record_.rows * (1 - 1e-12);
  }

  void read_intervention(const EffectQuestion& question) {
    std::map<VertexId, sets::Set>& mechanisms = asked_.mechanisms;
    for (const VertexId v : record_.set_since) states_[v] = state_set_since(model_, v);
    for (const auto& [tail, head] : question.policy) {
      for (const VertexId v : head) {
        mechanisms[v] = sets::either(mechanisms[v], sets::sorted(tail));
        mechanisms[v] = sets::either(mechanisms[v], sets::sorted(head));
        states_.erase(v);
      }
    }
    for (const auto& [variable, state, value] : question.intervention) states_[variable] = state;
    for (const auto& [variable, state] : states_) set_.push_back(variable);
    treated_ = set_;
    for (const auto& [variable, reads] : mechanisms) treated_.push_back(variable);
    for (const Shift& shift : question.shifts) treated_.push_back(shift.setting.variable);
    treated_ = sets::sorted(std::move(treated_));
    // A shift is a policy that reads the component's parents and its other treated members.
    for (const Shift& shift : question.shifts) {
      const ComponentId component = graph_.component_of(shift.setting.variable);
      const sets::Set members(graph_.members(component).begin(), graph_.members(component).end());
      mechanisms.try_emplace(shift.setting.variable, sets::either(graph_.parents(component),
                                                                  sets::both(members, treated_)));
    }
    for (const VertexId variable : set_) mechanisms.erase(variable);
  }

  /// An experiment counts if it set the same states, and every state that a mechanism may choose.
  void add_experiments(bool has_shifts) {
    if (has_shifts && !has_observational_rows()) return;
    std::map<sets::Set, std::set<std::vector<StateId>>> tried;
    for (const InterventionalRows& regime : record_.regimes) {
      sets::Set variables;
      std::vector<StateId> chosen;
      bool agrees = true;
      for (const auto& [variable, state, value] : regime.settings) {
        variables.push_back(variable);
        if (asked_.mechanisms.contains(variable)) chosen.push_back(state);
        if (states_.contains(variable)) agrees = agrees && states_.at(variable) == state;
        // No experiment tries every value of a measurement.
        const bool is_asked = states_.contains(variable) || asked_.mechanisms.contains(variable);
        if (is_asked && model_.is_measurement(variable)) agrees = false;
      }
      if (agrees && !variables.empty()) tried[variables].insert(chosen);
    }
    for (const auto& [variables, choices] : tried) {
      double possible = 1;
      for (const VertexId v : variables) {
        if (asked_.mechanisms.contains(v)) possible *= static_cast<double>(model_.state_count(v));
      }
      if (static_cast<double>(choices.size()) < possible) continue;
      sources_.push_back({{intervene(graph_, variables), hidden_, treated_},
                          sets::without(treated_, sets::both(variables, set_)),
                          sets::without(variables, treated_)});
    }
  }

  DagQuestion about(const std::vector<VertexId>& targets) const {
    DagQuestion question = asked_;
    question.outcomes = sets::without(sets::sorted(targets), sets::either(set_, asked_.given));
    return question;
  }

  static sets::Set seen_in(const DagQuestion& question) {
    if (question.outcomes.empty()) return {};
    return sets::either(question.outcomes, sets::either(question.given, question.weighted));
  }

  /// What is anterior to `seeds` once `cut` is redirected; then also to what mechanisms read.
  sets::Set anterior_after(sets::Set seeds, const sets::Set& cut) const {
    for (const auto& [variable, reads] : asked_.mechanisms) {
      if (sets::has(cut, variable)) seeds.insert(seeds.end(), reads.begin(), reads.end());
    }
    const Components found = anterior_components(graph_, seeds, flags_of(graph_, cut));
    return sets::sorted({found.members.values().begin(), found.members.values().end()});
  }

  /// A hidden variable that the question names.
  std::optional<VertexId> hidden_part(const sets::Set& seen, const sets::Set& ancestors) const {
    const sets::Set named =
        sets::both(hidden_, sets::either(seen, sets::both(ancestors, treated_)));
    return named.empty() ? std::nullopt : std::optional(named[0]);
  }

  const Model& model_;
  const FitRecord& record_;
  Hypergraph graph_;
  sets::Set hidden_;
  std::map<VertexId, StateId> states_;
  sets::Set set_;
  sets::Set treated_;
  DagQuestion asked_;
  std::vector<DataRegime> sources_;
};

/// What a question reads, and what it changes.
struct Reach {
  Reach(const FitRecord& record, const EffectQuestion& question)
      : asked(question.targets), shifted(record.set_since) {
    asked.insert(asked.end(), question.given.begin(), question.given.end());
    asked.insert(asked.end(), question.weighted.begin(), question.weighted.end());
    for (const Setting& setting : question.intervention) cut.push_back(setting.variable);
    for (const auto& [tail, head] : question.policy) {
      cut.insert(cut.end(), head.begin(), head.end());
      asked.insert(asked.end(), tail.begin(), tail.end());
    }
    for (const Shift& shift : question.shifts) shifted.push_back(shift.setting.variable);
  }

  std::optional<Edge> copy_in(const Model& model) const {
    std::vector<VertexId> treated = cut;
    treated.insert(treated.end(), shifted.begin(), shifted.end());
    return deciding_copy(model, model.fit_record()->undecided, asked, treated);
  }

  std::vector<VertexId> asked;
  std::vector<VertexId> cut;
  std::vector<VertexId> shifted;
};

std::optional<std::string> why_undecided(const Model& model, const EffectQuestion& question) {
  const std::optional<Edge> edge = deciding_edge(model, question);
  if (!edge) return std::nullopt;
  return fmt::format(
      "the effect is undetermined: it may depend on the edge between '{}' and '{}', which the "
      "learned structure leaves undecided",
      model.name(edge->first), model.name(edge->second));
}

void require_decided(const Model& model, const EffectQuestion& question, bool is_joint) {
  const std::optional<std::string> reason = why_undecided(model, question);
  if (!reason) return;
  refuse_copy(model, Reach(*model.fit_record(), question).copy_in(model));
  std::vector<VertexId> allowed = is_joint ? std::vector<VertexId>() : question.targets;
  EffectQuestion one = question;
  std::erase_if(allowed, [&](VertexId target) {
    one.targets = {target};
    return deciding_edge(model, one).has_value();
  });
  const bool has_lines = model.graph().component_count() < model.variable_count();
  throw NoAnswerError(fmt::format(
      "{}. {}Ask 'effect'{} for its range, or learn with tiers or required edges{}", *reason,
      allowed.empty() ? ""
                      : fmt::format("These targets can be asked for: {}. ",
                                    listed(model.graph().names(), allowed)),
      has_lines ? ", with the data," : "",
      has_lines ? "; 'blocks' or 'mutual' declare mutual influence" : ""));
}

}  // namespace

bool has_open_effects(const Model& model) {
  return is_fitted_with_hidden(model) ||
         (model.fit_record() != nullptr && !model.fit_record()->undecided.empty());
}

std::optional<Edge> deciding_edge(const Model& model, const EffectQuestion& question) {
  const FitRecord* record = model.fit_record();
  if (record == nullptr || record->undecided.empty()) return std::nullopt;
  if (question.targets.empty()) return std::nullopt;
  const Reach reach(*record, question);
  if (const auto copy = reach.copy_in(model)) return copy;
  return deciding_edge(model.graph(), record->undecided, reach.asked, reach.cut, reach.shifted);
}

bool is_fitted_with_hidden(const Model& model) {
  return model.fit_record() != nullptr && !model.fit_record()->hidden.empty();
}

std::optional<std::string> why_unidentified(const Model& model, const EffectQuestion& question) {
  if (!is_fitted_with_hidden(model)) return why_undecided(model, question);
  const EffectJudge judge(model, question);
  if (judge.is_identified(question.targets)) return std::nullopt;
  return judge.reason(question.targets);
}

void require_identified(const Model& model, const EffectQuestion& question, bool is_joint) {
  if (!is_fitted_with_hidden(model)) return require_decided(model, question, is_joint);
  const EffectJudge judge(model, question);
  if (judge.is_identified(question.targets)) return;
  std::vector<VertexId> allowed;
  std::vector<VertexId> refused = is_joint ? question.targets : std::vector<VertexId>();
  if (!is_joint) {
    for (const VertexId target : question.targets) {
      (judge.is_identified({target}) ? allowed : refused).push_back(target);
    }
    if (refused.empty()) return;
    const auto is_observed = [&](VertexId v) {
      return std::ranges::count(model.fit_record()->hidden, v) == 0;
    };
    const auto observed = std::ranges::find_if(refused, is_observed);
    refused = {observed == refused.end() ? refused[0] : *observed};
  }
  throw NoAnswerError(fmt::format(
      "{}. Other models fit the data as well and give other numbers. {}Measure what is hidden, or "
      "fit to rows in which the intervention was performed",
      judge.reason(refused),
      allowed.empty() ? ""
                      : fmt::format("These targets can be asked for: {}. ",
                                    listed(model.graph().names(), allowed))));
}

}  // namespace hyperdo
