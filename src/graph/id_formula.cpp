#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "graph/formula_builder.hpp"
#include "graph/hidden_dag.hpp"

namespace hyperdo {
namespace {

/// Writes each district's distribution as a conditional for each vertex, given only earlier ones
/// (Tian and Pearl 2002).
class Derivation {
 public:
  Derivation(const HiddenDag& dag, const IdSearch& search, const Progress& progress)
      : dag_(dag),
        first_reached_(dag.size(), kNever),
        observed_terms_(dag.size(), kNever),
        reporter_(progress, "deriving the formula") {
    std::vector<VertexId> order = search.ancestors;
    std::ranges::sort(order, {}, [&](VertexId vertex) { return dag.rank(vertex); });
    for (const VertexId vertex : std::views::reverse(order)) {
      if (!dag.is_hidden(vertex)) first_reached_[vertex] = dag.rank(vertex);
      for (const VertexId parent : dag.parents(vertex)) {
        if (!dag.is_hidden(parent)) continue;
        first_reached_[parent] = std::min(first_reached_[parent], first_reached_[vertex]);
      }
    }
  }

  FormulaBuilder& terms() { return terms_; }

  /// The conditionals of the chain's last district, by rank.
  std::map<std::size_t, std::size_t> conditionals(const DistrictChain& chain, double share_done) {
    std::map<std::size_t, std::size_t> by_rank;
    for (const VertexId vertex : dag_.observed(chain.districts[0])) {
      reporter_.report(share_done);
      by_rank[dag_.rank(vertex)] = observed_term(vertex);
    }
    for (std::size_t i = 0; i < chain.ancestral.size(); ++i) {
      const sets::Set summed =
          sets::without(sets::sorted(chain.districts[i]), sets::sorted(chain.ancestral[i]));
      std::map<std::size_t, std::size_t> next;
      for (const VertexId vertex : dag_.observed(chain.districts[i + 1])) {
        reporter_.report(share_done);
        next[dag_.rank(vertex)] = after_summing(vertex, summed, by_rank);
      }
      by_rank = std::move(next);
    }
    return by_rank;
  }

 private:
  static constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();

  /// Of the earlier vertices, only its district among them and that district's parents matter.
  std::size_t observed_term(VertexId vertex) {
    if (observed_terms_[vertex] != kNever) return observed_terms_[vertex];
    const auto is_earlier = [&](VertexId v) { return first_reached_[v] <= dag_.rank(vertex); };
    sets::Set given;
    for (const VertexId member : dag_.district(vertex, is_earlier)) {
      given.push_back(member);
      given.insert(given.end(), dag_.parents(member).begin(), dag_.parents(member).end());
    }
    std::erase_if(given, [&](VertexId v) { return v == vertex || dag_.is_hidden(v); });
    return observed_terms_[vertex] = terms_.probability({vertex}, sets::sorted(std::move(given)));
  }

  std::size_t after_summing(VertexId vertex, const sets::Set& summed,
                            const std::map<std::size_t, std::size_t>& by_rank) {
    const std::size_t own = by_rank.at(dag_.rank(vertex));
    if (sets::both(terms_[own].given, summed).empty()) return own;
    FormulaBuilder::Product product;
    for (const auto& [rank, term] : by_rank) {
      if (rank <= dag_.rank(vertex)) product.push_back(term);
    }
    return terms_.conditional({vertex}, summed, std::move(product));
  }

  const HiddenDag& dag_;
  /// The least rank of an observed ancestor that each vertex is, or reaches through hidden ones.
  std::vector<std::size_t> first_reached_;
  std::vector<std::size_t> observed_terms_;
  FormulaBuilder terms_;
  Reporter reporter_;
};

}  // namespace

Formula id_formula(const HiddenDag& dag, const IdSearch& search, const Estimand& estimand,
                   const Progress& progress) {
  Derivation derivation(dag, search, progress);
  std::map<std::size_t, std::size_t> by_rank;
  for (std::size_t i = 0; i < search.factors.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(search.factors.size());
    by_rank.merge(derivation.conditionals(search.factors[i], share));
  }
  FormulaBuilder& terms = derivation.terms();
  FormulaBuilder::Product product;
  sets::Set subjects;
  sets::Set given;
  for (const auto& [rank, term] : by_rank) {
    product.push_back(term);
    subjects.push_back(terms[term].subject[0]);
    given.insert(given.end(), terms[term].given.begin(), terms[term].given.end());
  }
  subjects = sets::sorted(std::move(subjects));
  given = sets::sorted(std::move(given));
  const sets::Set free =
      sets::either(estimand.outcomes, sets::either(estimand.treatments, estimand.given));
  // The value is the same for every setting of these, so any average over them will do.
  const sets::Set idle = sets::without(given, sets::either(subjects, free));
  if (!idle.empty()) product.insert(product.begin(), terms.probability(idle, {}));
  const sets::Set summed = sets::either(idle, sets::without(subjects, free));
  return terms.finish(terms.conditional(estimand.outcomes, summed, std::move(product)));
}

}  // namespace hyperdo
