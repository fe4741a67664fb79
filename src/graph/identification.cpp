#include "hyperdo/graph/identification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "graph/formula_builder.hpp"
#include "graph/hidden_dag.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/graph/adjustment.hpp"
#include "hyperdo/graph/redirection.hpp"

namespace hyperdo {
namespace {

Estimand checked_estimand(const Structure& whole, Estimand estimand) {
  if (estimand.outcomes.empty()) throw InputError("name at least one outcome");
  sets::Set seen;
  for (sets::Set* set : {&estimand.treatments, &estimand.outcomes, &estimand.given}) {
    flags_of(whole.outline(), *set);
    *set = sets::sorted(std::move(*set));
    if (const sets::Set twice = sets::both(seen, *set); !twice.empty()) {
      throw InputError(fmt::format(
          "'{}' is in two of the treatments, the outcomes and the given vertices; keep it in one",
          whole.names()[twice[0]]));
    }
    seen = sets::either(seen, *set);
  }
  if (const sets::Set hidden = sets::both(seen, whole.statements().hidden); !hidden.empty()) {
    throw InputError(
        fmt::format("'{}' is hidden; ask about observed vertices only", whole.names()[hidden[0]]));
  }
  return estimand;
}

bool restricts_the_model(const Statements& said) {
  return !said.hyperedges.empty() ||
         std::ranges::any_of(said.hidden, [&](VertexId v) { return !said.states[v].empty(); });
}

/// Hides as many of the candidates as leave the effect identified, by halving. The effort is
/// capped, since it buys only a shorter formula.
void hide_spare(HiddenDag& dag, const DagQuestion& question, std::span<const VertexId> candidates) {
  constexpr std::size_t kMostSteps = 10'000'000;
  if (candidates.empty() || dag.steps() > kMostSteps) return;
  for (const VertexId vertex : candidates) dag.set_hidden(vertex, true);
  if (dag.search(question).succeeded()) return;
  for (const VertexId vertex : candidates) dag.set_hidden(vertex, false);
  if (candidates.size() == 1) return;
  hide_spare(dag, question, candidates.subspan(candidates.size() / 2));
  hide_spare(dag, question, candidates.first(candidates.size() / 2));
}

/// Takes the back door or the front door, if either is there.
bool take_a_door(Identification& result, const Structure& structure) {
  const auto& [treatments, outcomes, given] = result.estimand;
  if (!given.empty()) return false;
  FormulaBuilder terms;
  const auto adjusted = [&](const sets::Set& causes, const sets::Set& set) {
    const std::size_t effect =
        terms.probability(result.estimand.outcomes, sets::either(causes, set));
    return set.empty() ? effect : terms.sum(set, {terms.probability(set, {}), effect});
  };
  if (const auto set = minimal_adjustment_set(structure, treatments, outcomes)) {
    result.method = Identification::Method::kAdjustment;
    result.set = *set;
    result.formula = terms.finish(adjusted(treatments, *set));
  } else if (const auto door = front_door_set(structure, treatments, outcomes)) {
    result.method = Identification::Method::kFrontDoor;
    result.set = *door;
    result.formula = terms.finish(
        terms.sum(*door, {terms.probability(*door, treatments), adjusted(*door, treatments)}));
  }
  return result.formula.has_value();
}

}  // namespace

Identification identify(const Structure& structure, Estimand estimand, const Progress& progress) {
  using Method = Identification::Method;
  using Verdict = Identification::Verdict;
  const Structure whole = with_hidden_causes(structure);
  Identification result{whole, checked_estimand(whole, std::move(estimand))};
  result.is_restricted = restricts_the_model(whole.statements());
  const auto& [treatments, outcomes, given] = result.estimand;
  const sets::Set& hidden = whole.statements().hidden;

  HiddenDag dag(whole.outline(), hidden, treatments);
  const DagQuestion question{outcomes, given};
  if (const IdSearch search = dag.search(question); !search.succeeded()) {
    result.hedge = proven_hedge(whole.outline(), hidden, treatments, question, search);
    result.verdict = result.hedge ? Verdict::kNotIdentified : Verdict::kUnknown;
    return result;
  }
  const sets::Set seen = sets::either(outcomes, given);
  const sets::Set ancestors = sets::sorted(dag.ancestors(seen));
  if (sets::both(ancestors, treatments).empty()) {
    result.method = Method::kNoEffect;
    result.formula = Formula{{{FormulaTerm::Kind::kProbability, outcomes, given}}};
    return result;
  }
  if (take_a_door(result, structure)) return result;
  result.method = given.empty() ? Method::kId : Method::kIdc;
  if (sets::both(ancestors, hidden).empty()) result.method = Method::kTruncation;
  hide_spare(dag, question, dag.observed(sets::without(ancestors, sets::either(seen, treatments))));
  result.formula = id_formula(dag, dag.search(question), result.estimand, progress);
  return result;
}

std::string describe(const Names& names, const Estimand& estimand) {
  std::string conditions;
  if (!estimand.treatments.empty()) {
    conditions = fmt::format(" | do({})", listed(names, estimand.treatments));
  }
  if (!estimand.given.empty()) {
    conditions += (conditions.empty() ? " | " : ", ") + listed(names, estimand.given);
  }
  return fmt::format("p({}{})", listed(names, estimand.outcomes), conditions);
}

std::string describe(const Names& names, const Hedge& hedge) {
  return fmt::format(
      "{{{0}}} and {{{1}}} form a hedge: hidden causes ({2}) connect the first set, and all of it "
      "leads into the second",
      listed(names, hedge.vertices), listed(names, hedge.core), listed(names, hedge.hidden_causes));
}

std::string why_no_formula(const Identification& identification) {
  const Names& names = identification.structure.names();
  const std::string effect = describe(names, identification.estimand);
  if (identification.hedge) {
    return fmt::format(
        "{} is not identified nonparametrically, since {}. Measure the hidden causes or a "
        "mediator that they do not reach, or run the experiment",
        effect, describe(names, *identification.hedge));
  }
  return fmt::format(
      "it is unknown whether {} is identified: no formula was found, and with lines the search is "
      "complete only if nothing is given and no hidden vertex has a line or a child with one. "
      "Measure the hidden vertices, or replace lines with arrows where the direction is known",
      effect);
}

}  // namespace hyperdo
