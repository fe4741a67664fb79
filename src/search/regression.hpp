#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "search/term_rules.hpp"

namespace hyperdo::search {

/// The rows that count for one variable's conditional, grouped by their values of some others. A
/// row is left out if it intervened on the child, or lacks one of those cells.
struct Strata {
  /// One stratum. `table` must outlive it.
  Strata(const Rows& table, const Regimes& regimes, VertexId variable);

  /// Groups by these variables too.
  Strata split(const sets::Set& variables) const;

  std::size_t size() const { return examples.size(); }
  std::size_t child_states() const { return rows->state_counts[child]; }
  /// Row-major, over some of `given`.
  std::size_t cell(std::size_t stratum, const sets::Set& variables) const;

  const Rows* rows;
  VertexId child;
  sets::Set given;
  std::vector<std::uint32_t> kept;
  /// For each kept row.
  std::vector<std::uint32_t> stratum_of;
  /// A row of each stratum.
  std::vector<std::uint32_t> examples;
  /// By stratum and then by the child's state.
  std::vector<double> counts;
  double total = 0;

 private:
  void split_by(VertexId variable);
  void tally();
};

/// A multinomial logistic regression: one variable's factor of the pseudo-likelihood.
struct Regression {
  /// Less a slight ridge, which keeps the maximum finite where cells are empty.
  double log_likelihood = 0;
  /// Laid out as `Strata::counts`.
  std::vector<double> probabilities = {};
  std::map<Term, std::vector<double>> coefficients = {};
};

/// Each term holds the child and otherwise only variables that are given. The search for the
/// maximum begins at `start`.
Regression regress(const Strata& strata, const TermSet& terms, const Regression& start,
                   const Progress& heartbeat);

}  // namespace hyperdo::search
