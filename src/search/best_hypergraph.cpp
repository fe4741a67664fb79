#include "search/best_hypergraph.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/jobs.hpp"
#include "search/term_proposals.hpp"

namespace hyperdo::search {
namespace {

/// One variable's conditional, while terms are removed.
struct Conditional {
  TermSet terms;
  /// For each term that could go: what it adds to the log-likelihood, less its price.
  std::map<Term, double> surpluses;
  double rows = 0;
  Regression fitted;
  bool is_stale = true;
};

void weigh_terms(Conditional& conditional, const Strata& start, const TermRules& rules,
                 const Progress& heartbeat) {
  sets::Set inputs;
  for (const Term& term : conditional.terms) inputs = sets::either(inputs, term);
  const Strata strata = start.split(inputs);
  Regression& full = conditional.fitted;
  full = regress(strata, conditional.terms, full, heartbeat);
  full.probabilities = std::vector<double>();
  conditional.rows = strata.total;
  conditional.surpluses.clear();
  for (const Term& term : maximal_terms(conditional.terms)) {
    if (rules.is_required(term)) continue;
    TermSet others = conditional.terms;
    others.erase(term);
    conditional.surpluses[term] = full.log_likelihood - rules.price(term, strata.total) -
                                  regress(strata, others, full, heartbeat).log_likelihood;
  }
}

/// The terms that do not pay, the worst first. A conditional's say follows its number of rows.
std::vector<std::pair<double, Term>> losing_terms(const std::vector<Conditional>& conditionals) {
  struct Sums {
    double surplus = 0;
    double say = 0;
  };
  std::map<Term, Sums> sums;
  for (const Conditional& conditional : conditionals) {
    const double say = std::max(conditional.rows, 1e-9);
    for (const auto& [term, surplus] : conditional.surpluses) {
      sums[term].surplus += say * surplus;
      sums[term].say += say;
    }
  }
  std::vector<std::pair<double, Term>> losing;
  for (const auto& [term, sum] : sums) {
    if (sum.surplus <= 0) losing.emplace_back(sum.surplus / sum.say, term);
  }
  std::sort(losing.begin(), losing.end());
  return losing;
}

/// Takes at most one term from each conditional, since another may then pay. A term also waits for
/// any worse one that is still there. Returns whether one went.
bool drop_losing_terms(std::vector<Conditional>& conditionals, const TermRules& rules) {
  for (Conditional& conditional : conditionals) conditional.is_stale = false;
  std::vector<bool> has_worse(conditionals.size());
  const auto losing = losing_terms(conditionals);
  for (const auto& [surplus, term] : losing) {
    const sets::Set head = rules.hyperedge(term).head;
    const bool waits = std::ranges::any_of(head, [&](VertexId v) -> bool { return has_worse[v]; });
    for (const VertexId v : head) {
      has_worse[v] = true;
      if (waits) continue;
      conditionals[v].terms.erase(term);
      conditionals[v].is_stale = true;
    }
  }
  return !losing.empty();
}

Finding selected_terms(const std::vector<Conditional>& conditionals, const TermRules& rules,
                       const Names& names) {
  TermSet maximal;
  for (const Conditional& conditional : conditionals)
    maximal.merge(maximal_terms(conditional.terms));
  Statements said{names};
  for (const Term& term : maximal) said.hyperedges.push_back(rules.hyperedge(term));
  return finding_of(std::move(said));
}

Finding select_hyperedges(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  const std::size_t count = problem.names.size();
  const TermRules rules(rows, problem, options);
  const TermScreen screen(rows, count);
  const auto rows_for = [&](std::size_t v) { return Strata(rows, problem.regimes, VertexId(v)); };

  std::vector<Proposal> proposals(count);
  run_jobs(count, "proposing hyperedges", options.progress,
           [&](std::size_t v, const Progress& heartbeat) {
             proposals[v] = propose_terms(rows_for(v), rules, screen, heartbeat);
           });
  std::vector<Conditional> conditionals(count);
  for (const Proposal& proposal : proposals) {
    for (const Term& term : maximal_terms(proposal.terms)) {
      for (const VertexId v : rules.hyperedge(term).head) {
        conditionals[v].terms.merge(terms_within(term, v));
      }
    }
  }
  do {
    run_jobs(count, "pruning hyperedges", options.progress,
             [&](std::size_t v, const Progress& heartbeat) {
               if (!conditionals[v].is_stale) return;
               weigh_terms(conditionals[v], rows_for(v), rules, heartbeat);
             });
  } while (drop_losing_terms(conditionals, rules));

  Finding found = selected_terms(conditionals, rules, problem.names);
  if (!std::ranges::all_of(proposals, &Proposal::saw_all_triples)) {
    found.notes.emplace_back(
        "There were too many triples to try them all, so three variables that interact may be "
        "missed if no two of them do");
  }
  return found;
}

}  // namespace

Finding finding_of(Statements hyperedges) {
  Structure structure(std::move(hyperedges));
  const Structure graph = shadow(structure);
  return {Pattern(graph.names(), graph.statements().arrows, graph.statements().lines),
          std::move(structure)};
}

Finding best_hypergraph(const Rows& rows, const Problem& problem, const LearnOptions& options) {
  // Rows with weights are slower to screen, so merging pays only if it leaves far fewer.
  const Rows distinct = count(rows);
  return select_hyperedges(3 * distinct.size < rows.size ? distinct : rows, problem, options);
}

}  // namespace hyperdo::search
