#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "graph/vertex_sets.hpp"
#include "search/learner.hpp"

namespace hyperdo::search {

/// Variables that interact. Its head is those that come last in the causal order.
using Term = sets::Set;
/// With each term it has the subsets that meet that term's head, but for single variables.
using TermSet = std::set<Term>;

/// A graph whose components are the blocks: variables share one if the knowledge lets lines connect
/// them. Nothing if it also gives an arrow within a block.
std::optional<Hypergraph> known_blocks(const Problem& problem);

/// The terms that no other contains.
TermSet maximal_terms(const TermSet& terms);

/// Which terms a hypergraph may have, and what the extended BIC (Chen and Chen 2008) charges.
class TermRules {
 public:
  /// `problem` must outlive it, and have known blocks or a structure to refine. Throws InputError
  /// if it requires an edge that the structure to refine lacks.
  TermRules(const Rows& rows, const Problem& problem, const LearnOptions& options);

  Hyperedge hyperedge(const Term& term) const;
  /// Whether `other` may be in the conditional of `child`.
  bool may_read(VertexId child, VertexId other) const;
  bool admits(const Term& term) const;
  bool is_required(const Term& term) const;
  std::size_t variable_count() const { return order_.vertex_count(); }
  std::size_t max_order() const { return max_order_; }

  /// What the log-likelihood of that many rows must gain to pay for the term alone.
  double price(const Term& term, double rows) const;
  /// The same for a term of that size with one parameter.
  double least_price(std::size_t size, double rows) const;
  /// The part of that which plain BIC does not charge.
  double rivalry(std::size_t size) const;

 private:
  const Problem& problem_;
  /// Its components are the blocks.
  Hypergraph order_;
  /// Of the structure to refine.
  std::optional<Hypergraph> candidates_;
  std::size_t max_order_;
  double gamma_;
  std::vector<std::size_t> states_;
  std::vector<std::size_t> states_seen_;
};

}  // namespace hyperdo::search
