#pragma once

#include "search/term_screen.hpp"

namespace hyperdo::search {

struct Proposal {
  TermSet terms;
  /// Whether every triple with the child was screened, not just those that extend a term.
  bool saw_all_triples = true;
};

/// Forward selection of the terms in one variable's conditional. `start` has a single stratum.
Proposal propose_terms(Strata start, const TermRules& rules, const TermScreen& screen,
                       const Progress& heartbeat);

/// The subsets of `term` that hold `vertex` and some other, which include `term`.
TermSet terms_within(const Term& term, VertexId vertex);

}  // namespace hyperdo::search
